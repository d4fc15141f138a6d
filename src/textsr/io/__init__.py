"""Images, documents and files, as they come in."""
