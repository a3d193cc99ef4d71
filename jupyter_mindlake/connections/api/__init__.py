"""Models reached over HTTP. No type of pydantic-ai leaves this package."""
