"""Jobs that span many files: filing and evaluation."""
