"""Which archives make up a game, and in what order."""

import os

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.games.doom.archive import Archive
from modpipe.games.doom.folder import FolderArchive
from modpipe.games.doom.game import Doom
from modpipe.games.doom.traits import WAD_MAGICS
from modpipe.games.doom.wad import read_wad
from modpipe.games.protocol import reporting

_IWAD_ORDER = ("doom2", "doom", "freedoom2", "freedoom1", "plutonia", "tnt", "heretic", "hexen")
_ENGINE_FILES = ("gzdoom", "lzdoom", "zdoom", "zandronum", "game_support", "game_widescreen_gfx")


def open_mod(disk: Disk, mod_folder: str, paths: list[str], iwads: list[str]) -> Doom | None:
    """A mod's folder and archives over the IWAD that suits them best. GZDoom loads a pack's WADs last."""
    own = [FolderArchive(disk, mod_folder), *_read_folder(disk, paths)]
    if not iwads and not any(archive.is_doom for archive in own):
        return None
    base, own = _with_iwad(disk, own, iwads)
    game = Doom(base, own, exporting=False)
    patches = [archive.path for archive in own if archive.path in paths and not archive.is_iwad]
    game.mission_files = patches if len(patches) == 1 else ()  # several may be a player's collection
    return game


def open_archives(disk: Disk, paths: list[str], iwads: list[str], named: bool) -> Doom | None:
    """Archives to export. One that the user `named` is taken for Doom's even if it is too broken to tell."""
    own = [_read(disk, paths[0])] if named else _read_folder(disk, paths)
    if not any(_has_content(archive) if named else archive.is_doom for archive in own):
        return None
    base, own = _with_iwad(disk, own, iwads)
    return Doom(base, own, exporting=True)


def _read_folder(disk: Disk, paths: list[str]) -> list[Archive]:
    archives = (_read(disk, path) for path in paths if _stem(path) not in _ENGINE_FILES)
    return [archive for archive in archives if _has_content(archive)]


def _has_content(archive: Archive) -> bool:
    return archive.is_doom or bool(archive.art["textures"] or archive.problems)


def _with_iwad(disk: Disk, own: list[Archive], iwads: list[str]) -> tuple[Archive | None, list[Archive]]:
    """The game beneath, and the archives on top. An IWAD among those goes first and needs nothing beneath."""
    patches = [archive for archive in own if not archive.is_iwad]
    wanted = {name for archive in patches for name in archive.maps}

    def rank(iwad: Archive) -> tuple[bool, bool, int]:
        stem = _stem(iwad.path)
        order = _IWAD_ORDER.index(stem) if stem in _IWAD_ORDER else len(_IWAD_ORDER)
        return "PLAYPAL" not in iwad.loose, wanted.isdisjoint(iwad.maps), order

    first = min((archive for archive in own if archive.is_iwad), key=rank, default=None)
    if first and "PLAYPAL" in first.loose:
        return None, [first, *patches]
    # Some editors mark add-ons as IWADs, so one without a palette still gets a game beneath it.
    others = [_read(disk, path) for path in iwads if all(path != archive.path for archive in own)]
    return min(others, key=rank, default=None), own


def _read(disk: Disk, path: str) -> Archive:
    blob = Blob.of_file(disk, path)
    archive = Archive(blob.name, path)
    with reporting(archive.problems, path, blob.name):
        magic = blob[:4]
        if magic in WAD_MAGICS or not (magic.startswith(b"PK") or path.lower().endswith(".pk3")):
            archive.is_doom, archive.is_iwad = magic in WAD_MAGICS, magic == b"IWAD"
            read_wad(blob, archive)
        else:
            from modpipe.games.doom.pk3 import read_pk3

            read_pk3(blob, archive)
    if archive.maps and (gwa := disk.file(os.path.dirname(path), f"{_stem(path)}.gwa")):
        companion = _read(disk, gwa) if gwa != path else archive
        archive.gl_nodes = companion.gl_nodes | archive.gl_nodes
        archive.problems += companion.problems
    return archive


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].lower()
