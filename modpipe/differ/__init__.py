"""What a release changes for players: `editions` opens mods, manifests and packs, and `run` compares two."""
