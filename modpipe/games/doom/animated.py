"""Animations and switches: the built-in tables, Boom's ANIMATED and SWITCHES, and ANIMDEFS."""

import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from modpipe.files.blob import Blob
from modpipe.games.doom.maps import read_script
from modpipe.games.doom.wad import lump_name
from modpipe.games.protocol import Animation, Asset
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
_WORD = re.compile(r'//[^\n]*|;[^\n]*|/\*.*?(?:\*/|\Z)|"([^"\n]*)"|((?:[^\s";/]|/(?![/*]))++)', re.DOTALL)


class Motion:
    """What plays in turn, and what turns into what. Names that are no asset are passed over."""

    def __init__(self, walls: Mapping[str, Asset], flats: Mapping[str, Asset]) -> None:
        self.animations: dict[str, Animation] = {}  # by first key: a later definition replaces an earlier
        self.switches: list[set[str]] = []
        self._assets = {"TEXTURE": list(walls.values()), "FLAT": list(flats.values())}
        self._positions = {
            "TEXTURE": {name: position for position, name in enumerate(walls)},
            "FLAT": {name: position for position, name in enumerate(flats)},
        }
        self._frames = 0

    def read_animated(self, lump: Blob | None) -> None:
        if lump is None:
            for kind, ranges in (("FLAT", _FLAT_RANGES), ("TEXTURE", _WALL_RANGES)):
                for names in ranges.split():
                    first, last = names.split("-")
                    self._animate(self._range(kind, first, last), _USUAL_TICS)
            return
        for flags, last, first, tics in _records("<B9s9si", lump):
            if flags == 255:
                break
            kind = "TEXTURE" if flags & 1 else "FLAT"
            self._animate(self._range(kind, lump_name(first), lump_name(last)), tics)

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
        text = read_script(lump, MAX_TABLE).upper()
        blocks: list[list[str]] = []
        for quoted, word in _WORD.findall(text):
            if word in _BLOCKS and not (blocks and blocks[-1] in (["WARP"], ["WARP2"])):
                blocks.append([word])
            elif blocks and (quoted or word):
                blocks[-1].append(quoted or word)
        for kind, *words in blocks:
            name = next((word for word in words if word not in _QUALIFIERS), "")
            frames = [value for key, value in pairwise(words) if key == "PIC"]
            if kind in ("SWITCH", "ANIMATEDDOOR"):
                self._switch((name, *frames))
            elif kind in ("FLAT", "TEXTURE"):
                settings = dict(reversed(list(pairwise(words))))  # the first of each
                tics = settings.get("TICS") or settings.get("RAND", "")
                assets = [asset for frame in frames for asset in self._frame(kind, name, frame)]
                for last in self._frame(kind, name, settings.get("RANGE", "")):
                    assets = self._range(kind, name, last.name)
                self._animate(assets, int(tics) if _is_number(tics) else _USUAL_TICS)

    def _range(self, kind: str, first: str, last: str) -> list[Asset]:
        """Everything between two names, whatever it is called."""
        positions = self._positions[kind]
        if first not in positions or last not in positions:
            return []
        return self._assets[kind][positions[first] : positions[last] + 1]

    def _frame(self, kind: str, owner: str, frame: str) -> list[Asset]:
        """A name, or a number that counts from the block's own picture."""
        if _is_number(frame) and int(frame) and owner in self._positions[kind]:
            position = self._positions[kind][owner] + int(frame) - 1
            return self._assets[kind][position : position + 1]
        return self._range(kind, frame, frame)

    def _animate(self, assets: list[Asset], tics: int) -> None:
        self._frames += len(assets)
        if self._frames > MAX_FRAMES:
            raise BadData(f"its animations have more than the limit of {MAX_FRAMES:,} frames")
        keys = tuple(asset.key for asset in assets)
        if len(set(keys)) > 1:
            self.animations[keys[0]] = Animation(keys, max(tics, 1) / TICS_A_SECOND)

    def _switch(self, names: Sequence[str]) -> None:
        self.switches.append({asset.key for name in names for asset in self._range("TEXTURE", name, name)})


def _is_number(word: str) -> bool:
    return re.fullmatch("[0-9]{1,6}", word) is not None


def _records(layout: str, lump: Blob) -> Iterator[tuple[Any, ...]]:
    """The whole records: the one that ends the list may be cut short."""
    data = lump[:MAX_TABLE]
    return struct.iter_unpack(layout, data[: len(data) - len(data) % struct.calcsize(layout)])
