"""INF files, as far as where a level's doors and lifts stand at its start.

A LEV holds its doors open. Only once they are shut can their textures be seen.
"""

from collections.abc import Sequence

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.games.dark_forces.lev import ANCHORED, DOOR, EXPLODING, SIGN_ANCHORED, Sector, Wall
from modpipe.games.dark_forces.text import all_lines, numbers
from modpipe.problems.errors import BadData

MAX_MOVED_WALLS = 5_000_000


class Elevator(Struct):
    sectors: list[str]  # the names of its own, and of those that move with it
    kind: str
    stops: list[str]
    start: int = 0


def read_elevators(inf: Blob) -> list[Elevator]:
    elevators: list[Elevator] = []
    name, elevator = "", None
    for line in all_lines(inf):
        match line.replace(":", " ").split():
            case ["ITEM", _, "NAME", name, *_]:
                elevator = None
            case ["CLASS", "ELEVATOR", kind, *_]:
                elevators.append(elevator := Elevator([name], kind, []))
            case ["CLASS" | "SEQEND", *_]:
                elevator = None
            case ["STOP", stop, *_] if elevator:
                elevator.stops.append(stop)
            case ["SLAVE", slave, *_] if elevator:
                elevator.sectors.append(slave)
            case ["START", start, *_] if elevator and (found := numbers(start)):
                elevator.start = int(found[0])
    return elevators


def move_to_start(sectors: Sequence[Sector], elevators: Sequence[Elevator]) -> None:
    named = {sector.name: sector for sector in reversed(sectors)}
    for sector in sectors:
        if sector.flags & (DOOR | EXPLODING):
            sector.ceiling = sector.floor
    walls = 0
    for elevator in elevators:
        if elevator.sectors[0] not in named:
            continue
        floor_rise, ceiling_rise = _rises(elevator, named)
        for sector in (named[name] for name in elevator.sectors if name in named):
            sector.floor += floor_rise
            sector.ceiling += ceiling_rise
            if (walls := walls + len(sector.walls)) > MAX_MOVED_WALLS:
                raise BadData(f"its elevators move more than the limit of {MAX_MOVED_WALLS:,} walls")
            for wall in sector.walls:
                _shift_anchored(wall, floor_rise)
                if wall.adjoin >= 0:
                    _shift_anchored(sectors[wall.adjoin].walls[wall.mirror], -floor_rise)


def _rises(elevator: Elevator, named: dict[str, Sector]) -> tuple[float, float]:
    """How far the floor and the ceiling rise to reach the first stop."""
    sector = named[elevator.sectors[0]]
    gap = sector.ceiling - sector.floor
    doors = {"DOOR": (0, -gap), "DOOR_INV": (gap, 0), "DOOR_MID": (gap / 2, -gap / 2)}
    if elevator.kind in doors or not 0 <= elevator.start < len(elevator.stops):
        return doors.get(elevator.kind, (0, 0))
    stop = elevator.stops[elevator.start]
    if stop[0] in "@-.0123456789" and (found := numbers(stop)):
        height = found[0] + (sector.floor if stop[0] == "@" else 0)
    else:
        height = named.get(stop, sector).floor
    match elevator.kind:
        case "BASIC" | "MOVE_FLOOR":
            return height - sector.floor, 0
        case "INV" | "MOVE_CEILING":
            return 0, height - sector.ceiling
        case "MOVE_FC":
            return height - sector.floor, height - sector.floor
    return 0, 0


def _shift_anchored(wall: Wall, distance: float) -> None:
    if wall.flags & ANCHORED:
        (wall.bottom if wall.adjoin >= 0 else wall.middle).y += distance
    if wall.flags & SIGN_ANCHORED:
        wall.sign.y += distance
