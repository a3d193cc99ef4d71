"""Notes become passages in LanceDB, searched by keywords and by meaning."""
