"""A pack as a folder, which may hold other files too, such as the game."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

import msgspec

from modpipe.files.output_folder import OutputFolder
from modpipe.files.writing import replace
from modpipe.packs.names import is_portable
from modpipe.packs.sink import Sink, remove_staged, staging_path
from modpipe.problems.errors import ModpipeError
from modpipe.resolution.manifest import FileEntry, Manifest

_ELSEWHERE = "Move it away, or choose another folder with -o."


class FolderSink(Sink):
    """A file is ours while it has the hash that the earlier pack's `record` gives it."""

    def __init__(self, folder: OutputFolder, mod_name: str) -> None:
        self._folder, self._out = folder, (out := folder.path)
        self._earlier = self._read_record(mod_name)
        self._is_new = not os.path.exists(out)
        parent = os.path.dirname(out) if self._is_new else out
        os.makedirs(parent, exist_ok=True)
        self._staged = staging_path(out, parent)
        os.mkdir(self._staged)

    def prepare(self, name: str, data: bytes) -> Callable[[], object]:
        self.stream(name, len(data), [data])
        return lambda: None

    def stream(self, name: str, size: int, chunks: Iterable[bytes]) -> None:
        path = os.path.join(self._staged, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "xb") as file:
            file.writelines(chunks)

    def commit(self, files: Mapping[str, FileEntry]) -> None:
        if self._is_new:
            os.rename(self._staged, self._out)
            return
        ours = {name for name, entry in self._earlier.items() if self._sha256(name) == entry.sha256}
        outdated = sorted(name for name in ours if files.get(name) != self._earlier[name])
        fresh = [name for name in files if name not in ours or files[name] != self._earlier[name]]
        for name in fresh:
            if name not in ours and os.path.lexists(path := self._folder.path_of(name)):
                whose = "was changed since it was packed" if name in self._earlier else "is not from a pack"
                raise ModpipeError(f"{path} {whose}, so it is left alone.", _ELSEWHERE)
        for folder in sorted({name.rpartition("/")[0] for name in (self._folder.record, *fresh)} - {""}):
            self._folder.subfolder(folder)
        # In this order the record always lists every file of ours, so the next run can mend a killed one.
        for name in outdated:
            os.remove(self._folder.path_of(name))
        for name in (self._folder.record, *fresh):
            replace(os.path.join(self._staged, name), self._folder.path_of(name))
        for name in outdated:
            with suppress(OSError):
                while name := name.rpartition("/")[0]:
                    os.rmdir(self._folder.path_of(name))

    def close(self) -> None:
        remove_staged(self._staged)

    def _read_record(self, mod_name: str) -> dict[str, FileEntry]:
        path = self._folder.path_of(self._folder.record)
        if not (record := self._folder.read_record()):
            return {}
        try:
            earlier = msgspec.json.decode(record, type=Manifest)
        except ValueError:
            raise ModpipeError(
                f"{path} is damaged, so the earlier pack's files are not known.", _ELSEWHERE
            ) from None
        if earlier.mod != mod_name:
            raise ModpipeError(f"{self._out} holds a pack of another mod, {earlier.mod}.", _ELSEWHERE)
        return {name: entry for name, entry in earlier.files.items() if is_portable(name) and entry.sha256}

    def _sha256(self, name: str) -> str | None:
        """None for what is absent, or is reached through a link."""
        path = os.path.join(os.path.realpath(self._out), *name.split("/"))
        if not os.path.isfile(path) or os.path.normcase(os.path.realpath(path)) != os.path.normcase(path):
            return None
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
