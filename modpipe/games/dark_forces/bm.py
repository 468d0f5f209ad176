"""BM textures: plain, compressed in either way, or several frames in one file."""

from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

from modpipe.games.dark_forces.art import FileAsset
from modpipe.games.dark_forces.columns import check_sizes, packed_rows, plain_rows
from modpipe.games.mounts import GameFile
from modpipe.images.picture import Picture, game_palette
from modpipe.problems.errors import BadData

MAX_FRAMES = 1024

_HEADER_SIZE = 32
_FRAME_TABLE = 34
_FRAME_HEADER_SIZE = 28
_TRANSPARENT = 0x08
_PLAIN, _COLOUR_RUNS, _ZERO_RUNS = range(3)


class _BmFrame(Struct, frozen=True):
    size: tuple[int, int]
    transparent: bool
    start: int


class _BmLayout(Struct, frozen=True):
    frames: list[_BmFrame]
    compression: int = _PLAIN
    packed_size: int = 0
    rate: int | None = None  # frames a second; 0 for a switch, None for a still


class Bm(FileAsset):
    def __init__(self, file: GameFile) -> None:
        super().__init__(file, "textures")

    @cached_property
    def frames(self) -> int:  # type: ignore[override]
        try:
            return 0 if self._layout.rate is None else len(self._layout.frames)
        except BadData:  # it is reported when its size or pixels are asked for
            return 0

    @cached_property
    def frame_seconds(self) -> float:  # type: ignore[override]
        return 1 / self._layout.rate if self.frames and self._layout.rate else FileAsset.frame_seconds

    @property
    def is_switch(self) -> bool:
        """Whether its frames change only when the player presses it."""
        return bool(self.frames) and not self._layout.rate

    def size(self) -> tuple[int, int]:
        return self._layout.frames[0].size

    def pictures(self, colours: bytes) -> list[Picture]:
        frames = self._layout.frames
        data = self.blob.read()
        return [
            Picture(
                "P",
                *frame.size,
                self._rows(data, frame),
                game_palette(colours, 0 if frame.transparent else None),
            )
            for frame in frames
        ]

    def details(self) -> Mapping[str, object]:
        layout = self._layout
        facts = {
            "format": "BM",
            "compression": layout.compression,
            "transparent": layout.frames[0].transparent,
        }
        return facts if layout.rate is None else {**facts, "rate": layout.rate}

    def _rows(self, data: bytes, frame: _BmFrame) -> bytes:
        layout = self._layout
        if layout.compression == _PLAIN:
            return plain_rows(data, frame.start, *frame.size)
        table = frame.start + layout.packed_size
        return packed_rows(data, frame.start, table, frame.size, layout.compression == _COLOUR_RUNS)

    @cached_property
    def _layout(self) -> _BmLayout:
        magic, width, height, used_width, count, flags, compression, packed_size = self.blob.unpack(
            "<4sHHhhBxBxI12x"
        )
        if magic != b"BM \x1e":
            raise BadData("it is not a Dark Forces BM")
        if used_width == -2:
            layout = self._multi_frame_layout(count)
        elif compression > _ZERO_RUNS:
            raise BadData(f"its compression {compression} is unknown")
        else:
            frame = _BmFrame((width, height), bool(flags & _TRANSPARENT), _HEADER_SIZE)
            layout = _BmLayout([frame], compression, packed_size)
        check_sizes(frame.size for frame in layout.frames)
        return layout

    def _multi_frame_layout(self, count: int) -> _BmLayout:
        """The header's own length field overflows in real files, so the file's length is trusted."""
        if not 1 <= count <= MAX_FRAMES:
            raise BadData(f"it claims {count} frames, but 1 to {MAX_FRAMES} are possible")
        rate, marker, *offsets = self.blob.unpack(f"<BB{count}I", _HEADER_SIZE)
        if marker != 2:
            raise BadData("its table of frames is damaged")
        frames = []
        for offset in offsets:
            width, height, flags = self.blob.unpack("<HH20xB3x", _FRAME_TABLE + offset)
            start = _FRAME_TABLE + offset + _FRAME_HEADER_SIZE
            frames.append(_BmFrame((width, height), bool(flags & _TRANSPARENT), start))
        return _BmLayout(frames, rate=rate)
