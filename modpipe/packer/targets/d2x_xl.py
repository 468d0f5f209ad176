"""D2X-XL 2.0: one folder of images, and a mapping file with a line for each replacement.

Such a pack leans on none of the rules that modpipe had to decide for itself, such as level folders.
"""

import re
import unicodedata
from itertools import chain, count

from modpipe import mappings
from modpipe.mappings import MISSION
from modpipe.names import MAP_SUFFIXES
from modpipe.packer.layout import Layout
from modpipe.packer.names import is_portable, texture_folder
from modpipe.packer.targets import Target
from modpipe.resolver.texture import Texture
from modpipe.text import fold

_MAX_STEM = 80
_FITS_A_LINE = re.compile(r"(?![;#\[ ])[ -.0-9;<>-~]+(?<! )")


def lay_out(layout: Layout) -> None:
    stems: dict[object, str] = {}
    taken: set[str] = set()
    sections: dict[str, dict[str, str]] = {level: {} for level in layout.scopes}
    # Files that can keep their name choose first.
    for level, texture in sorted(layout.textures(), key=lambda found: not _is_at_home(layout, found[1])):
        name, likeness = fold(layout.name(texture)), layout.likeness(texture, level)
        if not _FITS_A_LINE.fullmatch(name):
            _place_without_line(layout, texture, level)
            continue
        if likeness not in stems:
            stems[likeness] = _free_stem(layout, texture, level, taken)
            taken.add(stems[likeness])
        if sections[level].setdefault(name, stems[likeness]) != stems[likeness]:
            layout.refuse(
                texture, f"one line must serve every image called {name}", "Replace only one of them."
            )
        layout.place(texture, level, f"textures/{stems[likeness]}")
    lines = []
    for level, section in sections.items():
        if section or level == MISSION:
            lines += [f"[{level}]", *(f"{name}: {stem}" for name, stem in sorted(section.items())), ""]
    layout.add_text(
        mappings.FILE_NAME, "\r\n".join(lines), layout.mod.mappings_file, "rewritten for the pack"
    )


def _place_without_line(layout: Layout, texture: Texture, level: str) -> None:
    if texture.source.line:
        layout.refuse(texture, "its name cannot stand in a plain ASCII mapping file", "Check the name.")
    else:
        layout.place(texture, level, f"{texture_folder(level)}/{texture.source.stem}")


def _is_at_home(layout: Layout, texture: Texture) -> bool:
    home = layout.resolution.sources.folders.get(MISSION)
    stem = fold(texture.source.stem)
    return all(pick.shelf is home for pick in texture.picks) and _plain(stem) == stem


def _free_stem(layout: Layout, texture: Texture, level: str, taken: set[str]) -> str:
    stem = _plain(texture.source.stem) or _plain(texture.key) or "texture"
    # Under a new name that a game texture could have, a file would replace that texture too.
    is_safe = _is_at_home(layout, texture) or " " in stem or len(stem) > layout.mod.game.dialect.name_length
    if not is_portable(stem):
        stem, is_safe = f"the {stem.replace('.', ' ')}", True
    choices = chain(
        [stem] if is_safe and not stem.endswith(MAP_SUFFIXES) else [],
        [f"{stem} {level}"] if level != MISSION else [],
        (f"{stem} {number}" for number in count(2)),
    )
    return next(choice for choice in choices if choice not in taken)


def _plain(stem: str) -> str:
    return re.sub(r"[^a-z0-9 ._+()-]", "", unicodedata.normalize("NFKD", stem).casefold())[:_MAX_STEM].strip(
        " ."
    )


TARGET = Target(name="d2x-xl", game="descent", lay_out=lay_out, in_mods_folder=True)
