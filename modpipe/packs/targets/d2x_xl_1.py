"""D2X-XL 1.18: TGA files under the game's names, each animation as one film strip."""

from modpipe.files.text import fold
from modpipe.packs.layout import Layout
from modpipe.packs.names import texture_folder
from modpipe.packs.targets import Target

MAX_WIDTH, MAX_HEIGHT = 4096, 32768
MAX_SEE_THROUGH_FRAMES = 128


def lay_out(layout: Layout) -> None:
    for level, texture in layout.textures():
        sizes = layout.sizes(texture)
        width, height = sizes[0][0], sum(size[1] for size in sizes)
        if texture.animated and set(sizes) != {(width, width)}:
            hint = "Make the frames squares of one size, or use --target d2x-xl."
            layout.refuse(texture, "a film strip holds only equal squares", hint)
        elif width > MAX_WIDTH or height > MAX_HEIGHT:
            reason = f"it would be {width}x{height}, and the engine's limit is {MAX_WIDTH}x{MAX_HEIGHT}"
            layout.refuse(texture, reason, "Make it smaller, or use --max-size.")
        else:
            if len(sizes) > MAX_SEE_THROUGH_FRAMES:
                message = (
                    f"The engine heeds transparency in only {MAX_SEE_THROUGH_FRAMES} frames of {texture.key}."
                )
                layout.note(texture, message, "Use fewer frames if it has see-through parts.")
            folder = texture_folder(level)
            layout.place(texture, level, f"{folder}/{fold(layout.name(texture))}", strip=True)


TARGET = Target(
    name="d2x-xl-1",
    game="descent",
    lay_out=lay_out,
    formats=("tga",),
    default_format="tga",
    plain_tga=True,
    in_mods_folder=True,
)
