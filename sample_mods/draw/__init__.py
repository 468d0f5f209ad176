"""Draws the sample game and all the sample mods' art. Run `python -m sample_mods.draw`."""
