"""The answer for one texture in one level."""

from itertools import repeat

from msgspec import Struct
from msgspec.structs import replace

from modpipe.games.asset import Asset
from modpipe.images.picture import Rect
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.resolution.choice import Pick
from modpipe.resolution.image_folders import ImageFile
from modpipe.resolution.layers import Source
from modpipe.resolution.manifest import Emissive, Entry, Frame, OtherMap, Status
from modpipe.resolution.other_maps import FrameMap

_NOTHING = repeat(None)


class Texture(Struct, frozen=True, gc=False):
    """A film strip has one pick and several `rects`. `asset` is the game's original, where it is known."""

    key: str
    status: Status
    source: Source
    picks: tuple[Pick, ...]
    asset: Asset | None
    rects: tuple[Rect, ...] = ()
    problems: tuple[Diagnostic, ...] = ()
    other_maps: tuple[dict[str, FrameMap], ...] = ()  # for each frame, by channel

    @property
    def animated(self) -> bool:
        return self.picks[0].number is not None if self.picks else bool(self.asset and self.asset.frames)

    @property
    def is_own(self) -> bool:
        """Whether the mod's own line or file decides it."""
        return self.source.layer.owner == "mod"

    @property
    def is_games(self) -> bool:
        """Whether it is as the game has it, be that stock or from the game's hi-res folder."""
        return self.source.layer.owner == "game"

    @property
    def is_replaced(self) -> bool:
        return self.status == "replaced" and not self.is_games

    @property
    def has_maps(self) -> bool:
        return any(pick.maps for pick in self.picks)

    @property
    def files(self) -> list[ImageFile]:
        """Its images and their maps."""
        return [file for pick in self.picks for file in pick.files]

    def frames(self) -> list[tuple[Pick, Rect | None]]:
        if self.rects:
            return [(self.picks[0], rect) for rect in self.rects]
        return [(pick, None) for pick in self.picks]

    def entry(self, maps: list[Emissive | None] | None = None) -> Entry:
        """As it stands in JSON, with each frame's emissive map."""
        source = self.source
        files = [pick.file.shown for pick in self.picks] * (len(self.rects) or 1)
        others = map(_in_manifest, self.other_maps) if self.other_maps else _NOTHING
        frames = map(Frame, files, self.rects or _NOTHING, maps or _NOTHING, _NOTHING, others)
        return Entry(
            status=self.status,
            via=source.layer.via,
            layer=source.layer_name,
            line=source.line.number if source.line else None,
            source=source.art.origin if source.art and source.art is not self.asset else None,
            frames=tuple(frames),
        )

    def stored_entry(self, maps: list[Emissive | None] | None = None) -> Entry:
        """For a manifest, from which `diff` must be able to tell that a level's own art has changed."""
        entry = self.entry(maps)
        return replace(entry, sha256=self.source.art.sha256) if self.source.art else entry

    def problem(self, rule: str, mappings_file: str, message: str, hint: str) -> Diagnostic:
        """Reported at its line, or at its file if no line chose that."""
        if line := self.source.line:
            return diagnose(rule, self.source.mod.mappings_file, message, hint, line.number, self.key)
        file = self.picks[0].file.shown if self.picks else mappings_file
        return diagnose(rule, file, message, hint, texture=self.key)


def _in_manifest(maps: dict[str, FrameMap]) -> dict[str, OtherMap] | None:
    return {name: OtherMap(one.file.shown, one.rect) for name, one in sorted(maps.items())} or None
