"""Texture mods for classic games: resolve, check, build, preview, export and pack."""
