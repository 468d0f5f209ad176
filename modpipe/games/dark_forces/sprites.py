"""FME and WAX sprites. A cell holds pixels; a pose places a cell, perhaps mirrored."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import takewhile

from msgspec import Struct

from modpipe.files.blob import unpack
from modpipe.games.dark_forces.art import FileAsset
from modpipe.games.dark_forces.columns import check_sizes, packed_rows, plain_rows
from modpipe.games.mounts import GameFile
from modpipe.images.picture import Picture, game_palette
from modpipe.problems.errors import BadData

_CELL_HEADER_SIZE = 24
_FIXED_ONE = 1 << 16


class _Pose(Struct, frozen=True):
    offset: tuple[int, int]
    flip: bool
    cell: int  # where it lies in the file; 0 for no image


class _WaxAnimation(Struct, frozen=True):
    scale: tuple[float, float]
    rate: int
    views: Sequence[int]


class _WaxLayout(Struct, frozen=True):
    animations: list[_WaxAnimation]
    views: dict[int, list[_Pose]]  # by place in the file, in order of first visit


def _pose(data: bytes, start: int) -> _Pose:
    x, y, flip, cell = unpack("<4i", data, start)
    # The file gives the corner as seen from the anchor, and a PNG the anchor as seen from the corner.
    if max(abs(x), abs(y)) >> 31:
        raise BadData("a frame's offset is impossible")
    return _Pose((-x, -y), bool(flip), cell)


class _Sprite(FileAsset):
    def __init__(self, file: GameFile) -> None:
        super().__init__(file, "sprites")

    @abstractmethod
    def _cells(self) -> Sequence[_Pose]:
        """The first pose of each distinct cell."""

    def size(self) -> tuple[int, int]:
        width, height = self.blob.unpack("<ii", self._cells()[0].cell)
        check_sizes([(width, height)])
        return width, height

    def pictures(self, colours: bytes) -> list[Picture]:
        data = self.blob.read()
        cells = {pose: unpack("<3i", data, pose.cell) for pose in self._cells()}
        check_sizes(header[:2] for header in cells.values())
        pictures = []
        for pose, (width, height, compressed) in cells.items():
            body = pose.cell + _CELL_HEADER_SIZE
            if compressed == 1:
                rows = packed_rows(data, pose.cell, body, (width, height), colour_runs=False)
            else:
                rows = plain_rows(data, body, width, height)
            pictures.append(Picture("P", width, height, rows, game_palette(colours, 0), pose.offset))
        return pictures


class Fme(_Sprite):
    def _cells(self) -> Sequence[_Pose]:
        pose = _pose(self.blob.read(0, 32), 0)
        if not pose.cell:
            raise BadData("it holds no picture")
        return [pose]

    def details(self) -> Mapping[str, object]:
        return {"format": "FME", "flip": self._cells()[0].flip}


class Wax(_Sprite):
    """Its frames are its distinct cells, numbered as The Force Engine numbers them for replacements."""

    @cached_property
    def frames(self) -> int:  # type: ignore[override]
        try:
            return len(self._cells())
        except BadData:  # it is reported when its size or pixels are asked for
            return 1

    @cached_property
    def frame_seconds(self) -> float:  # type: ignore[override]
        try:
            rate = self._layout.animations[0].rate
        except BadData:
            rate = 0
        return 1 / rate if rate > 0 else FileAsset.frame_seconds

    def details(self) -> Mapping[str, object]:
        frame_of = {pose.cell: number for number, pose in enumerate(self._cells())}
        sequence_of = {view: number for number, view in enumerate(self._layout.views)}
        return {
            "format": "WAX",
            "animations": [
                {"rate": one.rate, "scale": one.scale, "views": [sequence_of.get(view) for view in one.views]}
                for one in self._layout.animations
            ],
            "sequences": [
                [
                    {"frame": frame_of.get(pose.cell), "offset": pose.offset, "flip": pose.flip}
                    for pose in poses
                ]
                for poses in self._layout.views.values()
            ],
        }

    def _cells(self) -> Sequence[_Pose]:
        first: dict[int, _Pose] = {}
        for poses in self._layout.views.values():
            for pose in poses:
                if pose.cell:
                    first.setdefault(pose.cell, pose)
        if not first:
            raise BadData("it holds no picture")
        return list(first.values())

    @cached_property
    def _layout(self) -> _WaxLayout:
        """The header's counts are wrong in real files, so the tables are walked instead."""
        data = self.blob.read()
        layout = _WaxLayout([], {})
        for start in takewhile(bool, unpack("<32x32i", data)):
            width, height, rate, *views = unpack("<3i16x32i", data, start)
            layout.animations.append(_WaxAnimation((width / _FIXED_ONE, height / _FIXED_ONE), rate, views))
            for view in views:
                if view and view not in layout.views:
                    poses = takewhile(bool, unpack("<16x32i", data, view))
                    layout.views[view] = [_pose(data, pose) for pose in poses]
        if not layout.animations:
            raise BadData("it holds no animation")
        return layout
