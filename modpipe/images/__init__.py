"""Probe, decode and encode dds, png and tga. Pillow is imported only when pixels are needed."""
