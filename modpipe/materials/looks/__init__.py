"""Pixels to pixels, as pure functions."""
