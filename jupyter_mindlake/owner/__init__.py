"""The one process that works on a vault, and the ways to reach it."""
