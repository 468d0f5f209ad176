"""Opening a mod with the mods and packs beneath it. Every command starts here."""

import os

from modpipe.files.disk import Disk
from modpipe.files.ownership import PACK_RECORD
from modpipe.problems.errors import ModpipeError
from modpipe.project import mappings, settings
from modpipe.project.mod import Base, Mod
from modpipe.project.mod_folder import ModFolder
from modpipe.project.settings import Options, StrPath

MAX_BASES = 64


def open_mod(folder: StrPath, options: Options, disk: Disk | None = None, previous: Mod | None = None) -> Mod:
    return with_bases(Mod(folder, options, disk, previous))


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
        if any(real == os.path.realpath(base.path) for base in mod.bases):
            continue  # two layers share it
        if len(mod.bases) == MAX_BASES:
            raise ModpipeError(
                f"{mod.name} has more than the limit of {MAX_BASES} bases.", "Merge some of them."
            )
        mod.bases.append(base := Base(mod, path, path if _is_mod(mod.disk, path) else _unpacked(mod, path)))
        _add_bases(mod, base, chain | {real: name})


def _trusted_path(mod: Mod, above: ModFolder, typed: str) -> str:
    """Trust comes first, so that not even the existence of a private file is told."""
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
    if disk.file(path, mappings.FILE_NAME) or disk.file(path, settings.FILE_NAME):
        return True
    return bool(
        disk.folder(path, "textures") and not (disk.folder(path, "hires") or disk.file(path, PACK_RECORD))
    )


def _unpacked(mod: Mod, pack: str) -> str:
    """The folder of the mod that a pack becomes."""
    from modpipe.packs.imports.cached import cached_base

    cached = cached_base(pack, mod.disk, mod.game)
    mod.trust.add(cached.folder)
    mod.places.add(cached.folder, mod.shown(pack))
    return cached.folder
