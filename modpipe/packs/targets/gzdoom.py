"""GZDoom: a PK3 with `hires/` replacements and automatic brightmaps."""

from modpipe.files.text import fold
from modpipe.packs.layout import Layout
from modpipe.packs.targets import Target
from modpipe.problems.wording import listed


def lay_out(layout: Layout) -> None:
    game = layout.mod.game
    for level, texture in layout.textures():
        name = fold(layout.name(texture))
        if "/" in name or len(name) > game.traits.name_length:
            reason = f"files in hires/ go by a bare name of at most {game.traits.name_length} characters"
            layout.refuse(texture, reason, "Use the name that the game has for it.")
            continue
        if others := [asset.key for asset in game.find(name) if asset.key not in layout.scopes[level]]:
            message = f"GZDoom will show the replacement of {texture.key} for {listed(others)} too."
            layout.note(texture, message, "A file in hires/ replaces every picture of its name.")
        stem = name.replace("\\", "^")
        if stem != name and layout.material(texture, level).recipe:
            message = f"GZDoom may not find the brightmap of {texture.key}, whose name has a backslash."
            layout.note(texture, message, f"Name brightmaps/auto/{stem} in a GLDEFS file of the mod.")
        layout.place(texture, level, f"hires/{stem}", map_stem=f"brightmaps/auto/{stem}")


TARGET = Target(
    name="gzdoom",
    game="doom",
    lay_out=lay_out,
    default_format="png",
    plain_tga=True,
    has_levels=False,
    has_frames=False,
    map_encoding="mask",
    maps_apart=True,
)
