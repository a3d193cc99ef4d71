"""The parts of `Vault`. With a server, they need no more than any kernel has installed."""
