"""Emissive maps: `methods` says which method applies to some pixels, and `plans` finds a texture's inputs."""
