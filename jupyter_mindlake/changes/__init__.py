"""Plan, loss check, approval, apply, journal. This is the only writer of the vault."""
