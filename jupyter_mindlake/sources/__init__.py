"""Reading on the web about a note: finding it, keeping it, and fetching what is kept."""
