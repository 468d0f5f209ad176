"""Animations and switches: the built-in tables, Boom's ANIMATED and SWITCHES, and ANIMDEFS."""

import re
import struct
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from modpipe.files.blob import Blob
from modpipe.games.asset import Asset, Kind
from modpipe.games.doom.asset_table import AssetTable
from modpipe.games.doom.scripts import Words
from modpipe.games.doom.wad import lump_name
from modpipe.games.protocol import Animation
from modpipe.problems.errors import BadData

TICS_A_SECOND = 35
MAX_FRAMES = 1 << 18  # in all animations together
MAX_TABLE = 4 << 20

_USUAL_TICS = 8
# Doom's ranges, then Heretic's. They share no name, so one table serves both.
_FLAT_RANGES = """NUKAGE1-NUKAGE3 FWATER1-FWATER4 SWATER1-SWATER4 LAVA1-LAVA4 BLOOD1-BLOOD3 RROCK05-RROCK08
    SLIME01-SLIME04 SLIME05-SLIME08 SLIME09-SLIME12
    FLTWAWA1-FLTWAWA3 FLTSLUD1-FLTSLUD3 FLTTELE1-FLTTELE4 FLTFLWW1-FLTFLWW3 FLTLAVA1-FLTLAVA4
    FLATHUH1-FLATHUH4"""
_WALL_RANGES = """BLODGR1-BLODGR4 SLADRIP1-SLADRIP3 BLODRIP1-BLODRIP4 FIREWALA-FIREWALL GSTFONT1-GSTFONT3
    FIRELAV3-FIRELAVA FIREMAG1-FIREMAG3 FIREBLU1-FIREBLU2 ROCKRED1-ROCKRED3 BFALL1-BFALL4 SFALL1-SFALL4
    WFALL1-WFALL4 DBRAIN1-DBRAIN4
    LAVAFL1-LAVAFL3 WATRWAL1-WATRWAL3"""
_DOOM_SWITCHES = """BRCOM BRN1 BRN2 BRNGN BROWN COMM COMP DIRT EXIT GRAY GRAY1 METAL PIPE SLAD STARG STON1
    STON2 STONE STRTN BLUE CMT GARG GSTON HOT LION SATYR SKIN VINE WOOD PANEL ROCK MET2 WDMET BRIK MOD1 ZIM
    STON6 TEK MARB SKULL"""
_HERETIC_SWITCHES = (("SW1OFF", "SW1ON"), ("SW2OFF", "SW2ON"))

_BLOCKS = frozenset(
    {"FLAT", "TEXTURE", "SWITCH", "ANIMATEDDOOR", "WARP", "WARP2"}
    | {"CAMERATEXTURE", "CANVASTEXTURE", "FIRETEXTURE", "SKYOFFSET"}
)
_QUALIFIERS = frozenset({"OPTIONAL", "DOOM", "HERETIC", "HEXEN", "STRIFE", "ANY", "1", "2", "3"})
_KINDS: dict[str, Kind] = {"FLAT": "flats", "TEXTURE": "textures"}


class Motion:
    """What plays in turn, and what turns into what. Names that are no asset are passed over."""

    def __init__(self, art: AssetTable) -> None:
        # By the key of the texture that a map names to get it, which need not be one of its frames.
        self.animations: dict[str, Animation] = {}
        self.switches: list[set[str]] = []
        self.canvases: set[str] = set()  # names of textures that the engine draws, such as a camera's view
        self._art = art
        self._orders = {
            kind: [(names, {name: at for at, name in enumerate(names)}) for names in reversed(orders)]
            for kind, orders in art.orders.items()
        }
        self._frames = 0

    def read_animated(self, lump: Blob | None) -> None:
        if lump is None:
            for kind, ranges in (("FLAT", _FLAT_RANGES), ("TEXTURE", _WALL_RANGES)):
                for names in ranges.split():
                    first, last = names.split("-")
                    self._animate(self._range(_KINDS[kind], first, last), _USUAL_TICS)
            return
        for flags, last, first, tics in _records("<B9s9si", lump):
            if flags == 255:
                break
            kind = "TEXTURE" if flags & 1 else "FLAT"
            self._animate(self._range(_KINDS[kind], lump_name(first), lump_name(last)), tics)

    def read_switches(self, lump: Blob | None) -> None:
        if lump is None:
            for names in (
                *((f"SW1{end}", f"SW2{end}") for end in _DOOM_SWITCHES.split()),
                *_HERETIC_SWITCHES,
            ):
                self._switch(names)
            return
        for off, on, game in _records("<9s9sh", lump):
            if not game:
                break
            self._switch((lump_name(off), lump_name(on)))

    def read_animdefs(self, lump: Blob) -> None:
        blocks: list[list[str]] = []
        for word in Words(lump):
            if word in _BLOCKS and not (blocks and blocks[-1] in (["WARP"], ["WARP2"])):
                blocks.append([word])
            elif blocks:
                blocks[-1].append(word.strip('"'))
        for keyword, *words in blocks:
            name = next((word for word in words if word not in _QUALIFIERS), "")
            frames = [value for key, value in pairwise(words) if key == "PIC"]
            if keyword in ("SWITCH", "ANIMATEDDOOR"):
                self._switch((name, *frames))
            elif keyword in ("CAMERATEXTURE", "CANVASTEXTURE", "FIRETEXTURE"):
                self.canvases.add(name)
            elif (kind := _KINDS.get(keyword)) and (base := self._art.surface(kind, name)):
                settings = dict(reversed(list(pairwise(words))))  # the first of each
                tics = settings.get("TICS") or settings.get("RAND", "")
                assets = [asset for frame in frames for asset in self._frame(kind, base, frame)]
                for last in self._frame(kind, base, settings.get("RANGE", "")):
                    assets = self._range(base.kind, name, last.name)
                self._animate(assets, int(tics) if _is_number(tics) else _USUAL_TICS, base)

    def _range(self, kind: Kind, first: str, last: str) -> list[Asset]:
        """Everything between two names, whatever it is called, in the last archive that has both."""
        for names, positions in self._orders.get(kind, ()):
            if first in positions and last in positions:
                start, end = positions[first], positions[last]
                between = names[start : end + 1] or names[end : start + 1][::-1]
                return [self._art.named[kind][name] for name in between]
        return []

    def _frame(self, kind: Kind, base: Asset, frame: str) -> list[Asset]:
        """A name, or a number that counts from the block's own picture."""
        if not (_is_number(frame) and int(frame)):
            return [asset] if (asset := self._art.surface(kind, frame)) else []
        for names, positions in self._orders.get(base.kind, ()):
            if base.name in positions and (at := positions[base.name] + int(frame) - 1) < len(names):
                return [self._art.named[base.kind][names[at]]]
        return []

    def _animate(self, assets: list[Asset], tics: int, base: Asset | None = None) -> None:
        """A later definition replaces an earlier one."""
        self._frames += len(assets)
        if self._frames > MAX_FRAMES:
            raise BadData(f"its animations have more than the limit of {MAX_FRAMES:,} frames")
        if keys := tuple(asset.key for asset in assets):
            self.animations[base.key if base else keys[0]] = Animation(keys, max(tics, 1) / TICS_A_SECOND)

    def _switch(self, names: Sequence[str]) -> None:
        self.switches.append({asset.key for name in names if (asset := self._art.surface("textures", name))})

    def with_frames(self, keys: set[str]) -> frozenset[str]:
        """The textures, and every frame of the animations that they start or belong to."""
        playing = (
            animation.keys
            for base, animation in self.animations.items()
            if base in keys or (base in animation.keys and not keys.isdisjoint(animation.keys))
        )
        return frozenset(keys.union(*playing))


def _is_number(word: str) -> bool:
    return re.fullmatch("[0-9]{1,6}", word) is not None


def _records(layout: str, lump: Blob) -> Iterator[tuple[Any, ...]]:
    """The whole records: the one that ends the list may be cut short."""
    data = lump[:MAX_TABLE]
    return struct.iter_unpack(layout, data[: len(data) - len(data) % struct.calcsize(layout)])
