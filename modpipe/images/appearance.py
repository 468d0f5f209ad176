"""Whether two pictures look the same to a player."""

import hashlib

from modpipe.images.picture import KEY_COLOUR, Picture


def appearance(picture: Picture, keyed: bool) -> str:
    """A hash in which the mode and the colour under holes do not count. With `keyed`, the key colour does."""
    from PIL import Image

    from modpipe.images.resize import key_mask

    image = picture.image("RGBA")
    shown = Image.alpha_composite(Image.new("RGBA", picture.size), image)
    if keyed and (holes := key_mask(image)):
        shown.paste((*KEY_COLOUR, 255), mask=holes)
    return hashlib.sha256(b"%d " % picture.width + shown.tobytes()).hexdigest()[:16]
