"""The output folder, in which people paint. A file that is not as we wrote it is never replaced."""

import errno
import hashlib
from collections.abc import Iterable, Mapping

from modpipe.files.disk import read_file
from modpipe.files.output_folder import OutputFolder
from modpipe.files.writing import create_file, write_file
from modpipe.images import seal
from modpipe.images.read import MAX_FILE
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData, cause

MAX_SCENE = 2 << 30  # bytes; glTF counts to twice that, but few programs do
SCENE_SEAL_ROOM = -(-seal.SIZE // 4) * 4

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG)  # these stop the whole export


class SealedFolder:
    """`hashes` has the SHA-256 of earlier files that could not be sealed. Files are named with `/`."""

    def __init__(self, out: OutputFolder, hashes: Mapping[str, str]) -> None:
        self._out = out
        self._hashes = hashes

    def prepare(self, folders: Iterable[str]) -> None:
        for name in sorted(set(folders)):
            self._out.subfolder(name)
            self._out.prune(name)

    def write_png(self, file: str, data: bytes) -> list[Diagnostic]:
        return self.write(file, seal.sealed(data))

    def write_scene(self, file: str, data: bytearray) -> list[Diagnostic]:
        """`data` must end in `SCENE_SEAL_ROOM` spare bytes."""
        seal.seal_in_place(data)
        return self.write(file, data, limit=2 * MAX_SCENE)

    def write(self, file: str, data: bytes | bytearray, limit: int = MAX_FILE) -> list[Diagnostic]:
        """Writes the file, or says why not."""
        path = f"{self._out.path}/{file}"
        try:
            if create_file(path, data) or (present := read_file(path, limit)) == data:
                return []
            cut_short = data.startswith(present)  # an export was killed while it filled the file
            if not (cut_short or self._is_untouched(file, present)):
                message = f"{file} is not as export wrote it, so it is kept."
                return [
                    diagnose("kept-edit", file, message, "For a fresh copy, move it away and export again.")
                ]
            write_file(path, data)
        except BadData as error:
            return [_cannot_write(file, f"something else has its name, and {error}")]
        except OSError as error:
            if error.errno in _NO_ROOM:
                raise
            return [_cannot_write(file, cause(error))]
        return []

    def _is_untouched(self, file: str, present: bytes) -> bool:
        if file in self._hashes:
            return hashlib.sha256(present).hexdigest() == self._hashes[file]
        return seal.is_untouched(present)


def _cannot_write(file: str, reason: str) -> Diagnostic:
    hint = "Close any program that has it open and check its permissions, or choose another folder with -o."
    return diagnose("cannot-write", file, f"{file} cannot be written: {reason}.", hint)
