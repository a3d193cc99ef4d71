"""Results as HTML that fetches nothing, made with the standard library alone."""
