"""Types described by characteristics that are measured on the page."""
