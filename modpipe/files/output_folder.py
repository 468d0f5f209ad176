"""The owner of an output folder: it refuses what is not ours, takes turns, writes and prunes."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager

from modpipe.files.disk import list_folder, read_file
from modpipe.files.locks import locked, turn_at
from modpipe.files.ownership import MAX_RECORD_BYTES, RECORDS, Command, record_writer
from modpipe.files.writing import is_temporary, write_file, writing_to
from modpipe.problems.errors import BadData, ModpipeError

STATE_FOLDER = ".modpipe"
ELSEWHERE = "Choose another folder with -o."


class OutputFolder:
    """Files are named from the folder, with `/`. The command's record lies in the subfolder `root`."""

    def __init__(self, path: str, command: Command, root: str = "") -> None:
        self.path = os.path.abspath(path)
        self.record = root + RECORDS[command]
        self._command = command

    def path_of(self, name: str) -> str:
        return os.path.join(self.path, *name.split("/"))

    def read_record(self) -> bytes:
        """What this command left here the last time, or nothing. Raises if the file is somebody else's."""
        path = self.path_of(self.record)
        if not os.path.lexists(path):
            return b""
        try:
            data = read_file(path, MAX_RECORD_BYTES)
        except BadData as error:
            raise ModpipeError(f"{path} is in the way: {error}.", ELSEWHERE) from None
        writer = record_writer(RECORDS[self._command], data)
        if writer != self._command and data.strip(b"\0"):  # a power cut can leave a file empty
            whose = f"was written by `modpipe {writer}`" if writer else "was not written by modpipe"
            raise ModpipeError(f"{path} {whose}, so it is left alone.", ELSEWHERE)
        return data

    @contextmanager
    def held(self) -> Iterator[None]:
        """Waits until no other modpipe writes here, and turns a failure to write into a message."""
        self.read_record()
        with writing_to(self.path), ExitStack() as stack:
            if self._command in ("build", "export"):
                stack.enter_context(locked(os.path.join(self.subfolder(STATE_FOLDER), "lock")))
                self.prune("")
                self.prune(STATE_FOLDER)
            else:  # a pack or a page is handed on to other people, so its lock lies in the cache
                stack.enter_context(turn_at(self.path))
            yield

    def subfolder(self, name: str) -> str:
        """Makes it. A link there is refused, since it would steer writes somewhere else."""
        if self._is_link(name):
            hint = "Remove it, or choose another output folder."
            raise ModpipeError(f"{self.path_of(name)} is a link to another folder.", hint)
        os.makedirs(path := self.path_of(name), exist_ok=True)
        return path

    def write(self, name: str, data: bytes) -> None:
        write_file(self.path_of(name), data)

    def prune(
        self, folder: str, is_ours: Callable[[str], object] = is_temporary, keep: Collection[str] = ()
    ) -> list[OSError]:
        """Removes what killed runs left, and our files other than `keep`. Returns the failures."""
        failures = []
        for name in () if self._is_link(folder) else list_folder(self.path_of(folder)).files:
            if name not in keep and (is_temporary(name) or is_ours(name)):
                try:
                    os.remove(os.path.join(self.path_of(folder), name))
                except OSError as error:
                    failures.append(error)
        return failures

    def _is_link(self, name: str) -> bool:
        expected = os.path.normpath(os.path.join(os.path.realpath(self.path), *name.split("/")))
        return os.path.normcase(os.path.realpath(self.path_of(name))) != os.path.normcase(expected)
