"""Credential detection. Kernels load it, so it needs Python 3.11 and no third-party package.

Groups are atomic, never possessive: Python 3.11.2 (Debian 12) mismatches a possessive group.
"""
