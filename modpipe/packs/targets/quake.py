"""Quake engines: `textures/` and `textures/<map>/`, with each glow image beside its texture."""

from modpipe.files.text import fold
from modpipe.packs.layout import Layout
from modpipe.packs.names import texture_folder
from modpipe.packs.targets import Target
from modpipe.problems.diagnostics import diagnose

_READERS = {"png": "Ironwail, DarkPlaces and FTE", "dds": "FTE"}


def lay_out(layout: Layout) -> None:
    if readers := _READERS.get(layout.options.format or ""):
        message = f"Textures in {layout.options.format} are found by {readers}, but not by QuakeSpasm."
        hint = "Leave out --format: every engine reads tga."
        layout.problems.append(diagnose("pack-note", layout.mod.mappings_file, message, hint))
    for level, texture in layout.textures():
        name = layout.name(texture)  # QuakeSpasm and Ironwail keep the map's letter case
        namesakes = layout.mod.game.find(fold(name))
        if namesakes and all(asset.kind != "textures" for asset in namesakes):
            hint = "Remove its line or file, and ship the picture in gfx/."
            layout.refuse(texture, "it is a menu or status bar picture, not a map's texture", hint)
            continue
        if fold(name).startswith("sky"):
            message = f"QuakeSpasm and Ironwail load no replacement for the sky {texture.key}."
            layout.note(texture, message, "For them, ship a skybox in gfx/env/.")
        folder = texture_folder(level)
        layout.place(texture, level, f"{folder}/{name.replace('*', '#')}")


TARGET = Target(
    name="quake",
    game="quake",
    lay_out=lay_out,
    default_format="tga",
    plain_tga=True,
    has_frames=False,
    map_encoding="colour",
)
