"""Rules that need more than the resolver knows about one texture."""
