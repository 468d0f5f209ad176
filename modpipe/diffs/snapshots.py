"""One side of a comparison: a mod, a build's manifest, or a pack."""

import os
from collections.abc import Callable
from glob import escape, glob

import msgspec
from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk, is_inside, read_file
from modpipe.files.ownership import MANIFEST, MAX_RECORD_BYTES, PACK_RECORD
from modpipe.files.workers import Progress
from modpipe.files.zips import zip_members
from modpipe.images import png, read
from modpipe.materials.loader import Loader
from modpipe.problems.errors import BadData, ModpipeError
from modpipe.project import mappings
from modpipe.project.mappings import MISSION
from modpipe.project.paths import mod_folder, names_mappings
from modpipe.project.settings import Options
from modpipe.resolution.manifest import Manifest

Load = Callable[[str], bytes]  # by the name in the manifest; raises BadData


class Snapshot(Struct, frozen=True):
    manifest: Manifest
    load_image: Load
    load_map: Load
    is_pack: bool = False


def open_snapshot(path: str, options: Options, progress: Progress | None) -> Snapshot:
    try:
        if os.path.isdir(path) or names_mappings(path):
            return _open_folder(mod_folder(path), options, progress)
        if not os.path.exists(path):
            raise BadData("it does not exist")
        blob = Blob.of_file(Disk(), path)
        return _open_archive(blob) if blob[:2] == b"PK" else _open_build(path)
    except BadData as error:
        hint = "Give a mod's folder, a manifest.json from `modpipe build`, or a pack from `modpipe pack`."
        raise ModpipeError(f"{path} cannot be compared: {error}.", hint) from None


def _open_folder(folder: str, options: Options, progress: Progress | None) -> Snapshot:
    disk = Disk()
    is_mod = disk.file(folder, mappings.FILE_NAME)  # so too an unzipped pack that somebody may have edited
    records = glob(os.path.join(escape(folder), PACK_RECORD)) + glob(
        os.path.join(escape(folder), "mods/*", PACK_RECORD)
    )
    if not is_mod and len(records) == 1:
        load = _files_in(folder)
        return Snapshot(_parse(read_file(records[0], MAX_RECORD_BYTES)), load, load, is_pack=True)
    if not is_mod and (built := disk.file(folder, MANIFEST)):
        return _open_build(built)
    if not is_mod and not disk.folder(folder, "textures"):
        raise BadData(f"it holds no {mappings.FILE_NAME}, textures folder or manifest")
    return _open_mod(folder, options, progress)


def _open_mod(folder: str, options: Options, progress: Progress | None) -> Snapshot:
    from modpipe.builds.build import Builder

    built = Builder(folder, None, options).run(progress)
    library, loader = built.library, Loader(built.library.cache)
    trusted = {file.shown: file for file in built.resolution.files.values() if file.trusted}
    maps = {
        frame.emissive.file: (level, key, number)
        for level, scope in {MISSION: built.manifest.mission, **built.manifest.levels}.items()
        for key, entry in scope.textures.items()
        for number, frame in enumerate(entry.frames)
        if frame.emissive
    }

    def load_image(name: str) -> bytes:
        if name not in trusted:
            raise BadData("it is not trusted")
        return loader.data(library.input(trusted[name]))

    def load_map(name: str) -> bytes:
        level, key, number = maps[name]
        texture = built.resolution.texture(key, level)
        material = library.replacement(texture, level) if texture else None
        glow = material.glow(number, loader) if material else None
        assert material and glow  # the manifest names its map
        return png.encode(glow.map(built.manifest.encoding, lambda: material.picture(number, loader)))

    return Snapshot(built.manifest, load_image, load_map)


def _open_build(path: str) -> Snapshot:
    def no_image(name: str) -> bytes:
        raise BadData("a manifest has only hashes")

    return Snapshot(_parse(read_file(path, MAX_RECORD_BYTES)), no_image, _files_in(os.path.dirname(path)))


def _open_archive(archive: Blob) -> Snapshot:
    members = {member.name: member for member in zip_members(archive)}
    records = [name for name in members if name.rpartition("/")[2] == PACK_RECORD]
    if not records:
        raise BadData("modpipe did not pack it; unzip it, and give the mod's folder")

    def load(name: str) -> bytes:
        if name not in members:
            raise BadData("it is not in the pack")
        return members[name].read()

    return Snapshot(_parse(load(min(records, key=len))), load, load, is_pack=True)


def _files_in(folder: str) -> Load:
    root = os.path.realpath(folder)

    def load(name: str) -> bytes:
        path = os.path.normpath(os.path.join(root, name.replace("\0", "")))
        if not is_inside(path, root) or not is_inside(os.path.realpath(path), root):
            raise BadData("it lies outside the folder")
        return read_file(path, read.MAX_FILE)

    return load


def _parse(data: bytes) -> Manifest:
    try:
        parsed = msgspec.json.decode(data, type=Manifest)
    except (ValueError, RecursionError) as error:
        raise BadData(f"it is no manifest of a mod ({error})") from None
    for scope in parsed.mission, *parsed.levels.values():
        for frame in (frame for entry in scope.textures.values() for frame in entry.frames):
            if frame.file not in parsed.files:
                raise BadData(f"{frame.file} is missing from its list of files")
    return parsed
