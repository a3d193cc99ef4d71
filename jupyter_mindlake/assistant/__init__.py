"""Tools, scopes, and one turn of a chat as a stream of events."""
