"""Opening a mod with the mods and packs beneath it. Every command starts here."""

import os
import posixpath
import re

from msgspec.structs import replace

from modpipe.files.disk import Disk, is_inside
from modpipe.files.ownership import PACK_RECORD
from modpipe.images.read import OTHER_EXTENSIONS
from modpipe.problems.errors import ModpipeError
from modpipe.project import mappings, settings
from modpipe.project.mod import Base, Mod
from modpipe.project.mod_folder import ModFolder
from modpipe.project.settings import Options, StrPath

MAX_BASES = 64

_WHAT_A_BASE_IS = "A base is a folder, zip, PK3, PAK or GOB with textures for the same game."
_ENGINE_FOLDERS = ("hires", "brightmaps", "materials", "filter")


def open_mod(folder: StrPath, options: Options, disk: Disk | None = None, previous: Mod | None = None) -> Mod:
    """A mod that does not say which game it is for is for that of its bases."""
    mod = with_bases(Mod(folder, options, disk, previous))
    theirs = next((base.settings.game for base in mod.bases if base.settings.game), None)
    if theirs in (None, mod.game.traits.id):
        return mod
    return with_bases(Mod(folder, {**options, "game": theirs}, disk))


def with_bases(mod: Mod) -> Mod:
    _add_bases(mod, mod, {os.path.realpath(mod.folder): mod.name})
    return mod


def _add_bases(mod: Mod, above: ModFolder, chain: dict[str, str]) -> None:
    """Each base comes before its own bases. `chain` has the names of the layers above, by real path."""
    for typed in above.settings.base:
        path = _trusted_path(mod, above, typed)
        real, name = os.path.realpath(path), os.path.basename(path)
        if real in chain:
            circle = ", ".join([*chain.values(), name])
            message = f"{above.settings_path}: the bases go round in a circle: {circle}."
            raise ModpipeError(message, f"Remove {typed} from `base`.")
        if is_inside(os.path.realpath(above.folder), real):
            message = f"{above.settings_path}: the base {typed} is a folder that holds {above.name} itself."
            raise ModpipeError(message, 'Name the mod or pack, as in base = ["../hires"].')
        if any(real == os.path.realpath(base.path) for base in mod.bases):
            continue  # two layers share it
        if len(mod.bases) == MAX_BASES:
            raise ModpipeError(
                f"{mod.name} has more than the limit of {MAX_BASES} bases.", "Merge some of them."
            )
        try:
            base = Base(mod, path, path) if _is_mod(mod.disk, path) else _unpacked(mod, path)
            if mod.knows_game and base.settings.game not in (None, mod.game.traits.id):
                raise ModpipeError(
                    f"It is for {base.settings.game}, and {mod.name} is for {mod.game.traits.id}."
                )
        except ModpipeError as error:
            message = f"{above.settings_path}: the base {typed} cannot be used. {error.message}"
            raise ModpipeError(message, error.hint or _WHAT_A_BASE_IS) from None
        mod.bases.append(base)
        _add_bases(mod, base, chain | {real: name})


def _trusted_path(mod: Mod, above: ModFolder, typed: str) -> str:
    """Trust is checked first, so that no message reveals whether a private file exists."""
    path = above.setting_path("base", typed) or above.folder
    if not mod.trust.may_read(path):
        message = f"{above.settings_path}: the base {typed} lies outside the trusted folders."
        raise ModpipeError(
            message, f'If you trust it, add --allow "{os.path.dirname(os.path.realpath(path))}".'
        )
    mod.disk.listing(os.path.dirname(path))  # so that `watch` sees it appear
    if not (os.path.isdir(path) or mod.disk.stamp(path)):
        hint = f"Put it at {path}, or correct the path, which starts at the folder of {settings.FILE_NAME}."
        raise ModpipeError(f"{above.settings_path}: the base {typed} does not exist.", hint)
    return path


def _is_mod(disk: Disk, path: str) -> bool:
    """A bare `textures` folder is read where it is, unless a part of it would be lost without importing."""
    if disk.file(path, mappings.FILE_NAME) or disk.file(path, settings.FILE_NAME):
        return True
    textures = disk.folder(path, "textures")
    if not textures or disk.file(path, PACK_RECORD) or any(disk.folder(path, one) for one in _ENGINE_FOLDERS):
        return False
    inner = disk.listing(textures).folders
    folders = [textures, *(os.path.join(textures, name) for name in inner)]
    is_by_edition = any(re.fullmatch(r"(?i)d[12]", name) for name in inner)
    return not is_by_edition and not any(disk.files(folder, *OTHER_EXTENSIONS) for folder in folders)


def _unpacked(mod: Mod, pack: str) -> Base:
    """The mod that a pack becomes."""
    from modpipe.packs.imports.cached import cached_base
    from modpipe.packs.imports.importing import NotAPack

    try:
        cached = cached_base(pack, mod.disk, mod.game, mod.knows_game)
    except NotAPack as error:
        raise ModpipeError(error.message) from None
    mod.trust.add(cached.folder)
    mod.places.add(cached.folder, mod.shown(pack))
    for one in cached.imported.other_files:
        if one.file == mappings.FILE_NAME:  # its lines expect the folder that it would be unzipped to
            name = posixpath.basename(posixpath.dirname(one.source)) or os.path.basename(cached.folder)
            mod.places.add_alias(cached.folder, f"mods/{name}")
    base = Base(mod, pack, cached.folder)
    base.damage = [replace(one, file=base.prefix + one.file) for one in cached.imported.diagnostics]
    base.unpacked_from = {one.file: one.source for one in cached.imported.files}
    return base
