"""Files become notes here. This is the only reader of the vault."""
