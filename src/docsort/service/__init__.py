"""What `docsort serve` runs: the review queue, deciding again, and the background jobs."""
