"""Facts about the vault that take no model, and run none of its code."""
