"""Changing the mod from the live page."""
