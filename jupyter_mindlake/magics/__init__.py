"""The `%mindlake` magic."""
