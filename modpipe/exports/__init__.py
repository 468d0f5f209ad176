"""A game's or mod's images as PNG.

`sources` finds a source's images, `selection` picks among them, `images` writes each one through `folder`,
which guards painted work, and `listing` is the manifest. `scenes` writes a whole level.
"""
