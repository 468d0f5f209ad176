"""A map's faces as a mesh. Quake's space has z up, and its faces wind clockwise."""

import math

import numpy as np

from modpipe.files.text import fold
from modpipe.games.mesh import Array, Camera, Finish, Mesh, SurfaceBuilder, check_triangle_count, fans
from modpipe.games.quake.bsp import FACE_EDGES, LIGHT, MODELS, TEXINFO, VERTICES, Bsp, Entity, LumpLayout
from modpipe.games.quake.lightmaps import Lightmaps, light_samples
from modpipe.problems.errors import BadData

UNITS_PER_METRE = 32.0  # the player is 56 tall
NO_TEXTURE = "notexture"  # what engines call the stand-in for an empty slot

_EYE_HEIGHT = 22
_STARTS = ("info_player_start", "info_player_coop", "info_player_deathmatch")
_NOT_ON_NORMAL_SKILL = 512
_FIRST_SWITCHED_STYLE, _STARTS_OFF = 32, 1
_UNLIT = 1  # a flag of the texture placement
_LIQUID_SIZE = 64  # a liquid repeats at this size, whatever its texture's
_UNKNOWN_SIZE = 64
_MAX_NUMBER = 1e8

Vector = tuple[float, float, float]


@np.errstate(all="ignore")  # the builder drops the triangles that a damaged number spoils
def make_mesh(bsp: Bsp, lit_file: bytes) -> Mesh:
    entities = list(bsp.entities())
    faces, origins = _drawn_faces(bsp, entities)
    counts = faces["edges"].astype(np.intp)
    face_of_corner = np.repeat(np.arange(len(faces)), counts)
    points = _corners(bsp, faces["first_edge"], counts)
    placements = _lookup(_array(bsp, TEXINFO), faces["texinfo"], TEXINFO)
    axes = np.stack([placements["s"], placements["t"]], axis=1)[face_of_corner]
    offsets = axes[:, :, 3]
    # Rounded as the light compiler rounds them, or some lightmaps would get the wrong size.
    texels = (np.einsum("nij,nj->ni", axes[:, :, :3], points, dtype=float) + offsets).astype(np.float32)
    samples = light_samples(bsp.lump(LIGHT).read(), lit_file)
    is_lit = (placements["flags"] & _UNLIT == 0) & bool(len(samples))
    lightmaps = Lightmaps(faces, is_lit, texels, samples, _styles_off(entities))
    positions = _y_up(points + origins[face_of_corner])

    rows = fans(counts).reshape(-1, 3)[:, ::-1]
    face_of_triangle = face_of_corner[rows[:, 0]]
    # Sorted by this number, the triangles of each texture lie together, and among them the lit ones.
    groups = (placements["slot"].astype(np.int64) * 2 + lightmaps.has_block)[face_of_triangle]
    order = np.argsort(groups, kind="stable")
    numbers, starts = np.unique(groups[order], return_index=True)
    builder = SurfaceBuilder()
    for number, triangles in zip(numbers.tolist(), np.split(rows[order], starts[1:]), strict=True):
        slot, lit = divmod(number, 2)
        corners, name = triangles.ravel(), fold(bsp.names.get(slot, NO_TEXTURE))
        finish = _finish(name)
        if finish == "liquid":
            uvs = (texels[corners] - offsets[corners]) / _LIQUID_SIZE
        else:
            uvs = texels[corners] / [side or _UNKNOWN_SIZE for side in bsp.sizes.get(slot, (0, 0))]
        lightmap_uvs = lightmaps.uvs[corners] if lit and finish != "sky" else None
        builder.add_triangles(name, positions[corners], uvs, finish=finish, lightmap_uvs=lightmap_uvs)
    if not (surfaces := builder.surfaces()):
        raise BadData("it has no faces to draw")
    return Mesh(
        surfaces=surfaces,
        camera=_start(entities) or _outside(np.concatenate([surface.positions for surface in surfaces])),
        units_per_metre=UNITS_PER_METRE,
        lightmap=lightmaps.picture,
        sky="layers",
    )


def _array(bsp: Bsp, table: LumpLayout) -> Array:
    fields = [(name, "<" + code[-1], tuple(map(int, code[:-1]))) for name, code in table.fields.items()]
    return np.frombuffer(bsp.records(table), fields)


def _lookup(records: Array, indices: Array, table: LumpLayout) -> Array:
    if len(indices) and not 0 <= indices.min() <= indices.max() < len(records):
        raise BadData(f"it refers to {table.title} that it does not have")
    found: Array = records[indices]
    return found


def _runs(starts: Array, lengths: Array) -> Array:
    """The numbers in each range, end to end."""
    numbers: Array = np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return numbers


def _drawn_faces(bsp: Bsp, entities: list[Entity]) -> tuple[Array, Array]:
    """The faces of the world and of its doors, lifts and the like, with how far each is moved."""
    placed = [(0, (0.0, 0.0, 0.0))]
    for entity in entities[1:]:
        model, flags = entity.get("model", ""), _integer(entity, "spawnflags")
        hidden = entity.get("classname", "").startswith("trigger") or flags & _NOT_ON_NORMAL_SKILL
        if model.startswith("*") and model[1:10].isdecimal() and not hidden:
            placed.append((int(model[1:10]), _vector(entity, "origin")))
    numbers, origins = map(np.array, zip(*placed, strict=True))
    models = _lookup(_array(bsp, MODELS), numbers, MODELS)
    lengths = models["faces"].astype(np.intp).clip(0)
    check_triangle_count(lengths.sum())
    faces = _lookup(_array(bsp, bsp.faces), _runs(models["first_face"], lengths), bsp.faces)
    whole = faces["edges"] >= 3
    if not whole.any():
        raise BadData("it has no faces to draw")
    check_triangle_count((faces["edges"][whole].astype(np.intp) - 2).sum())
    return faces[whole], np.repeat(origins, lengths, axis=0)[whole]


def _corners(bsp: Bsp, first_edges: Array, counts: Array) -> Array:
    """A face lists its edges, each with a minus sign if it runs backwards."""
    signed = _lookup(_array(bsp, FACE_EDGES)["edge"], _runs(first_edges, counts), FACE_EDGES)
    ends = _lookup(_array(bsp, bsp.edges)["ends"], abs(signed), bsp.edges)
    return _lookup(_array(bsp, VERTICES)["position"], np.where(signed < 0, ends[:, 1], ends[:, 0]), VERTICES)


def _styles_off(entities: list[Entity]) -> set[int]:
    """The styles of the lights that wait for a switch."""
    lights = [one for one in entities if one.get("classname", "").startswith("light")]
    styles = {_integer(one, "style") for one in lights if _integer(one, "spawnflags") & _STARTS_OFF}
    return {style for style in styles if style >= _FIRST_SWITCHED_STYLE}


def _finish(name: str) -> Finish:
    if name.startswith("sky"):
        return "sky"
    return "liquid" if name[0] == "*" else "cutout" if name[0] == "{" else "solid"


def _y_up(points: Array) -> Array:
    return np.stack([points[..., 0], points[..., 2], -points[..., 1]], axis=-1)


def _start(entities: list[Entity]) -> Camera | None:
    start = next((one for kind in _STARTS for one in entities if one.get("classname") == kind), None)
    if start is None:
        return None
    x, y, z = _vector(start, "origin")
    yaw = math.radians(_vector(start, "angles")[1] if "angles" in start else _vector(start, "angle")[0])
    return Camera(position=(x, z + _EYE_HEIGHT, -y), forward=(math.cos(yaw), 0.0, -math.sin(yaw)))


def _outside(positions: Array) -> Camera:
    """For a map that nobody plays in, such as a box of ammunition."""
    x, y, z = ((positions.min(axis=0) + positions.max(axis=0)) / 2).tolist()
    return Camera(position=(x, y, z + 1.5 * float(np.ptp(positions, axis=0).max())), forward=(0.0, 0.0, -1.0))


def _vector(entity: Entity, key: str) -> Vector:
    """Up to three numbers. As in the game, one that is absent or unreadable is 0."""
    x, y, z = map(_number, [*entity.get(key, "").split(), "", "", ""][:3])
    return x, y, z


def _integer(entity: Entity, key: str) -> int:
    return int(_number(entity.get(key, "")))


def _number(text: str) -> float:
    try:
        return number if abs(number := float(text)) < _MAX_NUMBER else 0.0
    except ValueError:
        return 0.0
