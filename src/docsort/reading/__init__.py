"""Files to upright pages, lazily."""
