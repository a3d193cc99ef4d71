"""Preferences, captures and wiki pages."""
