"""Reading, writing and caching files, and the workers that do it on every core."""
