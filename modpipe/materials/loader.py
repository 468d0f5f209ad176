"""Reading a material's files, each at most once in one piece of work."""

import hashlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from msgspec import Struct

from modpipe.files.cache import Cache
from modpipe.files.disk import read_file
from modpipe.files.memory import Memory
from modpipe.images import png, read
from modpipe.images.info import ImageInfo
from modpipe.images.picture import Picture
from modpipe.problems.errors import BadData

CHANGED = "it changed while it was being read"
_WORTH_SAMPLING = 1 << 16  # bytes

Value = TypeVar("Value")


class InputFile(Struct, frozen=True, gc=False):
    """An image, with what was learnt of it when it was chosen."""

    path: str
    shown: str
    stem: str
    info: ImageInfo

    @property
    def pixels(self) -> int:
        return self.info.header.width * self.info.header.height if self.info.header else 0


class BadImage(BadData):
    """Says which file it was, since a material has several."""

    def __init__(self, file: InputFile, reason: str) -> None:
        super().__init__(file, reason)
        self.file = file
        self.reason = reason

    def __str__(self) -> str:
        return self.reason


class Loader:
    """Serves one piece of work on one thread. With a `memory`, decoded pictures outlast it."""

    def __init__(self, cache: Cache, memory: Memory | None = None) -> None:
        self.cache = cache
        self._memory = memory
        self._last: dict[str, tuple[Hashable, object]] = {}
        self._hashes: dict[str, str] = {}
        self._kept: dict[str, bytes] = {}  # so that what is decoded is what was hashed

    def sha256(self, file: InputFile) -> str:
        if not file.info.sha256 and file.path not in self._hashes:
            data = self._kept[file.path] = self.data(file)
            self._hashes[file.path] = hashlib.sha256(data).hexdigest()
        return file.info.sha256 or self._hashes[file.path]

    def data(self, file: InputFile) -> bytes:
        if file.path in self._kept:
            return self._kept[file.path]
        return self._latest("data", file.path, lambda: read_checked(file))

    def picture(self, file: InputFile) -> Picture:
        def decode() -> Picture:
            with _blaming(file):
                return read.decode(self.data(file), file.path)

        return self.remembered("picture", file, decode, lambda picture: len(picture.pixels))

    def top_rows(self, file: InputFile) -> Picture | None:
        """The first rows of a large PNG, which often spare decoding the rest."""
        data = self.data(file)
        if len(data) < _WORTH_SAMPLING or not data.startswith(png.MAGIC):
            return None
        try:
            return png.decode(data, top_rows=16)
        except BadData:
            return None  # decoding all of it says what is wrong

    def release(self) -> None:
        """Frees the files and pictures. Their hashes stay."""
        self._kept.clear()
        self._last.clear()

    def remembered(
        self, kind: str, key: Hashable, make: Callable[[], Value], weigh: Callable[[Value], int]
    ) -> Value:
        """Without a memory only the latest value of each kind is kept, so frames are held one at a time."""
        return self._memory.get((kind, key), make, weigh) if self._memory else self._latest(kind, key, make)

    def _latest(self, kind: str, key: Hashable, make: Callable[[], Value]) -> Value:
        if kind not in self._last or self._last[kind][0] != key:
            self._last.pop(kind, None)
            self._last[kind] = key, make()
        return self._last[kind][1]  # type: ignore[return-value]


def read_checked(file: InputFile) -> bytes:
    """Only the file that was chosen will do: by now the path may be a link to something else."""
    if file.info.content:
        return file.info.content
    with _blaming(file):
        data, info = read_file(file.path, read.MAX_FILE), file.info
        if info.sha256:
            is_same = hashlib.sha256(data).hexdigest() == info.sha256
        else:
            is_same = not info.header or read.probe(data, file.path) == info.header
    if not is_same:
        raise BadImage(file, CHANGED)
    return data


def verified(file: InputFile, data: bytes) -> bytes:
    """For a file that is handed on as it is, where no decoding would show its damage."""
    if not file.info.content and (file.info.header or data.startswith(png.MAGIC)):
        with _blaming(file):
            read.verify(data, file.path)
    return data


@contextmanager
def _blaming(file: InputFile) -> Iterator[None]:
    try:
        yield
    except BadData as error:
        raise BadImage(file, str(error)) from None
