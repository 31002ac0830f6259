"""The ways by which files reach the service: a hot folder, and uploads."""
