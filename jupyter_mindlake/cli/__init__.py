"""The `mindlake` command."""
