"""What a release changes for players: `snapshots` opens mods, manifests and packs, and `run` compares two."""
