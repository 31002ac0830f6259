"""Describes types by characteristics that are measured on the page, as a `rules.toml` file states them."""
