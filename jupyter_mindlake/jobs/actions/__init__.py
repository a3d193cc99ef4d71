"""The one-step actions."""
