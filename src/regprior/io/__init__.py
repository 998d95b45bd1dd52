"""One reader or writer per file form; no statistics."""
