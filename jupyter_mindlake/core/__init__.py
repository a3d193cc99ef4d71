"""Errors, settings, folders, events and worker processes."""
