"""Pictures whose quarters tell where they ended up, and how to read them off a screen."""

from PIL import Image

from tests.support import encoded

RED, GREEN, BLUE, YELLOW = (203, 0, 0), (63, 131, 47), (0, 0, 203), (255, 255, 0)  # all in Doom's palette
BLACK, WHITE, HOLE = (0, 0, 0), (255, 255, 255), (0, 0, 0, 0)
FOUR_COLOURS = [RED, GREEN, BLUE, YELLOW]


def quarters(colours, size=(128, 128)):
    """A PNG with these colours at the top left, top right, bottom left and bottom right."""
    image = Image.new("RGBA", (2, 2))
    image.putdata([(*colour, 255)[:4] for colour in colours])
    return encoded(image.resize(size, Image.Resampling.NEAREST))


def plain(colour, size=(128, 128)):
    return quarters([colour] * 4, size)


def seen(screen, left, top, width, height):
    """The colour in the middle of each quarter of a rectangle."""
    return [screen.getpixel((left + width * x // 4, top + height * y // 4)) for y in (1, 3) for x in (1, 3)]


def assert_alike(found, expected, tolerance):
    pairs = zip(found, expected, strict=True)
    worst = max(abs(a - b) for one, other in pairs for a, b in zip(one, other, strict=True))
    assert worst <= tolerance, f"{found} is not {expected}"
