"""Quake engines: `textures/` and `textures/<map>/`, with each glow image beside its texture."""

from modpipe.diagnostics import diagnose
from modpipe.packer.layout import Layout
from modpipe.packer.names import texture_folder
from modpipe.packer.targets import Target
from modpipe.text import fold

_READERS = {"png": "Ironwail, DarkPlaces and FTE", "dds": "FTE"}


def lay_out(layout: Layout) -> None:
    if readers := _READERS.get(layout.edition.format or ""):
        message = f"Textures in {layout.edition.format} are found by {readers}, but not by QuakeSpasm."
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
