"""A sorted folder's archive: one SQLite database of its documents, what was read of them, and its events."""
