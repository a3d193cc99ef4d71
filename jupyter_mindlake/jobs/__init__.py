"""Work that a model does on files, outside a chat."""
