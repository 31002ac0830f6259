"""What is measured on a page, knowing nothing of types."""
