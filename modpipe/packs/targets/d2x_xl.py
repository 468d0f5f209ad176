"""D2X-XL 2.0: one folder of images, and a mapping file with a line for each replacement.

So the pack does not depend on rules that the engine's description leaves open, such as level folders.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from itertools import count, filterfalse, starmap
from operator import itemgetter

from modpipe.files.text import fold
from modpipe.images.channels import UNAMBIGUOUS_SUFFIXES
from modpipe.images.names import file_stem
from modpipe.images.read import EXTENSIONS
from modpipe.packs.frames import place
from modpipe.packs.import_plan import ImportPlan, Transfer
from modpipe.packs.layout import Layout
from modpipe.packs.names import is_portable, texture_folder
from modpipe.packs.targets import Target, d2x_xl_bases, descent_missions
from modpipe.problems.wording import listed
from modpipe.project import mappings
from modpipe.project.mapping_document import MappingDocument, is_plain_name, line_text
from modpipe.project.mappings import MISSION
from modpipe.resolution.mod_index import keys_of
from modpipe.resolution.texture import Texture

_MAX_STEM = 80
_NOT_PLAIN = re.compile(r"[^a-z0-9 ._+()-]")


def lay_out(layout: Layout) -> None:
    stems = _Stems(layout)
    sections: dict[str, dict[str, str]] = {level: {} for level in layout.scopes}
    found = [(_is_at_home(layout, texture), level, texture) for level, texture in layout.textures()]
    # Those that can keep their name choose first.
    for at_home, level, texture in sorted(found, key=itemgetter(0), reverse=True):
        name = fold(layout.name(texture))
        if not _can_have_line(layout, texture):
            _place_without_line(layout, texture, level)
            continue
        stem = stems.of(texture, level, at_home)
        if sections[level].setdefault(name, stem) != stem:
            layout.refuse(
                texture, f"one line must serve every picture called {name}", "Replace only one of them."
            )
        place(layout, texture, level, f"textures/{stem}")
    for level, texture, value in d2x_xl_bases.base_values(layout):
        if value and _can_have_line(layout, texture):
            sections[level][fold(layout.name(texture))] = value
        elif not (value and fold(value) == fold(layout.root + _own_stem(layout, texture, level))):
            hint = "Pack with --merge if the base's licence allows it, or replace the texture yourself."
            layout.refuse(texture, "no line in plain ASCII can lead to the base's files for it", hint)
    document = MappingDocument(b"", layout.mod.game, newline="\r\n")
    for level, section in sections.items():
        if section or level == MISSION:
            document.add_section(level, starmap(line_text, sorted(section.items())))
    layout.add_text(
        mappings.FILE_NAME, document.to_bytes().decode(), layout.mod.mappings_file, "rewritten for the pack"
    )


class _Stems:
    """Gives each texture a name for its files. Textures whose files would be the same share one."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._taken = d2x_xl_bases.taken_stems(layout)
        self._users: dict[str, list[tuple[Texture, str, str]]] = {}  # by the path of their first image

    def of(self, texture: Texture, level: str, at_home: bool) -> str:
        layout, users = self._layout, self._users.setdefault(texture.picks[0].file.path, [])
        likeness = layout.likeness(texture, level) if users else None
        for other, its_level, stem in users:
            if layout.likeness(other, its_level) == likeness:
                return stem
        stem = next(filterfalse(self._taken.__contains__, _choices(layout, texture, level, at_home)))
        self._taken.add(stem)
        users.append((texture, level, stem))
        return stem


def _can_have_line(layout: Layout, texture: Texture) -> bool:
    """If a still and an animation share a name, a line means the animation."""
    name = fold(layout.name(texture))
    means_another = texture.asset and texture.key not in keys_of(layout.mod.game, name)
    return is_plain_name(name) and "/" not in name and not means_another


def _place_without_line(layout: Layout, texture: Texture, level: str) -> None:
    if texture.source.line and not texture.asset:
        layout.refuse(texture, "its name cannot stand in a plain ASCII mapping file", "Check the name.")
    else:
        place(layout, texture, level, _own_stem(layout, texture, level))


def _own_stem(layout: Layout, texture: Texture, level: str) -> str:
    """Where a file replaces the texture by its name alone."""
    stem = file_stem(fold(layout.name(texture))) if texture.source.line else texture.source.stem
    return f"{texture_folder(level)}/{stem}"


def _is_at_home(layout: Layout, texture: Texture) -> bool:
    """Whether its files can keep their name."""
    home = layout.resolution.sources.own.texture_folders.get(MISSION)
    stem = fold(texture.source.stem)
    is_namesake = texture.source.layer.owner == "base" and stem == texture.key
    return (is_namesake or all(pick.folder is home for pick in texture.picks)) and _plain(stem) == stem


def _choices(layout: Layout, texture: Texture, level: str, at_home: bool) -> Iterator[str]:
    """Names for its files, the best first."""
    stem = fold(texture.source.stem) if at_home else _plain(texture.source.stem)
    stem = stem or _plain(texture.key) or "texture"
    # Under a new name that a game texture could have, a file would replace that texture too.
    is_safe = at_home or " " in stem or len(stem) > layout.mod.game.traits.name_length
    if not is_portable(stem):
        stem, is_safe = f"the {stem.replace('.', ' ')}", True
    if is_safe and not stem.endswith(UNAMBIGUOUS_SUFFIXES):
        yield stem
    if level != MISSION:
        yield f"{stem} {level}"
    for number in count(2):
        yield f"{stem} {number}"


def _plain(stem: str) -> str:
    return _NOT_PLAIN.sub("", unicodedata.normalize("NFKD", stem).casefold())[:_MAX_STEM].strip(" .")


def install(layout: Layout) -> list[str]:
    folders = listed(d2x_xl_bases.base_folders(layout), 100)
    bases = f"It takes pictures from {folders}. If a base's folder has another name, rename it now."
    return [*[bases] * bool(folders), *descent_missions.install(layout), "It needs D2X-XL 2.0 or later."]


def read(plan: ImportPlan) -> None:
    """Such a pack is a mod already. Of several mods in it, `edition` names one."""
    found = sorted(plan.matches(re.escape(mappings.FILE_NAME)), key=lambda match: len(match.string))
    named = [match for match in found if fold(f"/{match['root']}").endswith(f"/{plan.edition}/")]
    for match in (named or found)[:1]:
        root = match["root"]
        for path in plan.files:
            if path.startswith(root) and path.lower().endswith(EXTENSIONS) and path not in plan.left_out:
                plan.add_copy(path, path.removeprefix(root), is_texture=True)
        make = partial(d2x_xl_bases.own_mappings, plan, match.string)
        plan.add(mappings.FILE_NAME, Transfer([match.string], make, is_texture=False))
    descent_missions.take_missions(plan)


TARGET = Target(
    name="d2x-xl",
    game="descent",
    in_mods_folder=True,
    telltale_paths=r"/texture-mappings\.txt$",
    read=read,
    default_name=lambda mod: descent_missions.mission_name(mod.game) or mod.name,
    lay_out=lay_out,
    arrange=descent_missions.move_missions,
    install=install,
)
