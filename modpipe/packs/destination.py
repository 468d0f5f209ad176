"""What `-o` means, and whether a pack may go there."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from modpipe.files.disk import is_inside, list_folder
from modpipe.files.output_folder import OutputFolder
from modpipe.files.ownership import ARCHIVES, is_untouched_pack, writers_of
from modpipe.packs.archive import ZipSink
from modpipe.packs.folder import FolderSink
from modpipe.packs.layout import Layout
from modpipe.packs.sink import Sink
from modpipe.problems.errors import ModpipeError

_OTHER_ARCHIVES = (".7z", ".pk7", ".rar", ".tar", ".gz", ".tgz", ".xz", ".pak", ".wad", ".gob", ".hog")
_ELSEWHERE = "Choose another place with -o."


def check_destination(out: str, layout: Layout) -> None:
    """Raises if writing there could harm a file that is not ours."""
    mod, real = layout.mod, os.path.realpath(out)
    home = os.path.realpath(mod.folder)
    if any(is_inside(real, os.path.realpath(base.path)) for base in mod.bases):
        raise ModpipeError(f"{out} is one of the mod's bases, or lies inside one.", _ELSEWHERE)
    if _is_archive(out):
        if not out.lower().endswith(endings := layout.target.archives):
            message = f"The engine finds no pack that is named like {os.path.basename(out)}."
            raise ModpipeError(message, f"End its name in {endings[0]}.")
        if os.path.lexists(out) and not os.path.isfile(out):
            raise ModpipeError(f"{out} is in the way, and is not a file.", _ELSEWHERE)
        if os.path.exists(out) and not is_untouched_pack(out):
            message = f"{out} is not a pack as modpipe wrote it, so it is left alone."
            raise ModpipeError(message, "Choose another name with -o, or move that file away.")
        return
    if out.lower().endswith(_OTHER_ARCHIVES) or (os.path.lexists(out) and not os.path.isdir(out)):
        raise ModpipeError(f"{out} is neither a zip nor a folder.", "End its name in .zip or .pk3.")
    root = os.path.realpath(os.path.join(out, layout.root))
    sources = [os.path.realpath(folder) for folder in layout.resolution.sources.folders.by_path]
    textures = os.path.join(home, "textures")
    written = {os.path.dirname(member.name) for job in layout.jobs for member in job.members}
    folders = {os.path.realpath(os.path.join(out, name)) for name in written}
    if home in (real, root) or is_inside(root, textures) or not folders.isdisjoint([home, *sources]):
        raise ModpipeError(f"A pack in {out} would be written over or among its own sources.", _ELSEWHERE)
    if is_inside(real, home) and os.path.isdir(out) and _holds_own_files(out, root):
        raise ModpipeError(f"{out} holds files of the mod.", _ELSEWHERE)


@contextmanager
def open_sink(out: str, layout: Layout) -> Iterator[Sink]:
    folder = OutputFolder(out, "pack", layout.root)
    with folder.held():
        sink = ZipSink(out) if _is_archive(out) else FolderSink(folder, layout.mod_name)
        with closing(sink):
            yield sink


def _is_archive(out: str) -> bool:
    return out.lower().endswith(ARCHIVES)


def _holds_own_files(out: str, root: str) -> bool:
    return "pack" not in writers_of(root) and any(not name.startswith(".") for name in list_folder(out).files)
