"""Turning a pack in an engine's layout back into a mod. Each target reads its own layout."""
