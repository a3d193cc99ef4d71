"""A transformers model in a process of its own."""
