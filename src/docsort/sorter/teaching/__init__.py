"""What a folder, or a person's moves in a sorted one, teaches the model."""
