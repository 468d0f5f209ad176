"""A map's nodes, the precomputed BSP tree, in each of the formats that builders write."""

import struct
import zlib
from collections.abc import Iterator

from msgspec import Struct

from modpipe.files.blob import unpack
from modpipe.games.doom.archive import Lumps
from modpipe.games.doom.maps import Map
from modpipe.games.doom.wad import MAX_MAP_LUMP
from modpipe.problems.errors import BadData

_SHORT_NODE, _LONG_NODE = "<24xHH", "<24xII"


class NodeFormat(Struct, frozen=True):
    """Record layouts that pick out a seg's vertices and linedef, a subsector's segs and a node's children."""

    name: str
    seg: str
    subsector: str
    node: str
    max_segs: int
    max_vertices: int
    max_linedefs: int = 0xFFFF
    gl_vertex: int = 0  # the bit that marks a vertex as one of GL_VERT

    @property
    def max_nodes(self) -> int:
        """And subsectors. A child's top bit tells which of the two it is."""
        return 1 << 15 if self.node == _SHORT_NODE else 1 << 31


VANILLA = NodeFormat("vanilla", "<HH2xH4x", "<HH", _SHORT_NODE, 1 << 16, 1 << 16)
DEEPBSP = NodeFormat("DeePBSP", "<II2xH4x", "<HI", _LONG_NODE, 1 << 31, 1 << 31)
GL_V1 = NodeFormat("GL v1", "<HHH4x", "<HH", _SHORT_NODE, 1 << 16, 1 << 15, gl_vertex=1 << 15)
GL_V2 = NodeFormat("GL v2", "<HHH4x", "<HH", _SHORT_NODE, 1 << 16, 1 << 15, gl_vertex=1 << 15)
GL_V3 = NodeFormat("GL v3", "<IIH6x", "<II", _SHORT_NODE, 1 << 31, 1 << 30, gl_vertex=1 << 30)
GL_V4 = NodeFormat("GL v4", "<IIH6x", "<II", _LONG_NODE, 1 << 31, 1 << 31, gl_vertex=1 << 31)
GL_V5 = NodeFormat("GL v5", "<IIH6x", "<II", _LONG_NODE, 1 << 31, 1 << 31, gl_vertex=1 << 31)
# ZDoom's, by signature. The GL kinds store a partner seg in place of the second vertex.
EXTENDED = {
    (packing + kind).encode(): NodeFormat(packing + kind, seg, "<I", node, 1 << 32, 1 << 32, linedefs)
    for kind, seg, node, linedefs in (
        ("NOD", "<IIHx", _LONG_NODE, 0xFFFF),
        ("GLN", "<I4xHx", _LONG_NODE, 0xFFFF),
        ("GL2", "<I4xIx", _LONG_NODE, 0xFFFFFFFF),
        ("GL3", "<I4xIx", "<32xII", 0xFFFFFFFF),
    )
    for packing in "XZ"
}
_DEEP_MAGIC = b"xNd4\0\0\0\0"


class NodeSet(Struct, frozen=True):
    """One tree, as runs of whole records. `vertices` are the map's, `new_vertices` those stored here."""

    format: NodeFormat
    seg_data: bytes
    subsector_data: bytes
    node_data: bytes
    vertices: int
    new_vertices: int = 0

    @property
    def segs(self) -> int:
        return len(self.seg_data) // struct.calcsize(self.format.seg)

    @property
    def subsectors(self) -> int:
        return len(self.subsector_data) // struct.calcsize(self.format.subsector)

    @property
    def nodes(self) -> int:
        return len(self.node_data) // struct.calcsize(self.format.node)


def find_formats(lumps: Lumps, gl_lumps: Lumps) -> Iterator[tuple[NodeFormat, str]]:
    """Each set's format, and the lump to name it by. A map may carry several."""
    starts = {name: lumps[name][:8] if name in lumps else b"" for name in ("NODES", "SSECTORS", "ZNODES")}
    signed = [(EXTENDED[start[:4]], name) for name, start in starts.items() if start[:4] in EXTENDED]
    if starts["NODES"] == _DEEP_MAGIC:
        yield DEEPBSP, "NODES"
    elif not signed and any(name in lumps and lumps[name].size for name in ("NODES", "SSECTORS", "SEGS")):
        yield VANILLA, "NODES"
    elif not signed and starts["ZNODES"]:
        raise BadData("ZNODES starts with no known signature")
    yield from signed
    if any(lump.size for lump in gl_lumps.values()):
        v3 = "GL_SEGS" in gl_lumps and gl_lumps["GL_SEGS"][:4] == b"gNd3"
        versions = {b"gNd2": GL_V3 if v3 else GL_V2, b"gNd3": GL_V3, b"gNd4": GL_V4, b"gNd5": GL_V5}
        yield versions.get(gl_lumps["GL_VERT"][:4], GL_V1), "GL_NODES"


def read_nodes(form: NodeFormat, lump: str, lumps: Lumps, level: Map) -> NodeSet:
    def records(name: str, layout: str, skip: int = 0) -> bytes:
        if name not in lumps:
            raise BadData(f"the {name} lump is missing")
        data = lumps[name].read_whole(MAX_MAP_LUMP)[skip:]
        if len(data) % struct.calcsize(layout):
            raise BadData(f"{name} ends in the middle of a record")
        return data

    if form.gl_vertex:
        skip = 4 if form is GL_V3 else 0
        new = len(records("GL_VERT", "4x")) // 4 if form is GL_V1 else len(records("GL_VERT", "8x", 4)) // 8
        segs, subsectors = records("GL_SEGS", form.seg, skip), records("GL_SSECT", form.subsector, skip)
        return NodeSet(form, segs, subsectors, records("GL_NODES", form.node), level.vertices, new)
    if form in (VANILLA, DEEPBSP):
        nodes = records("NODES", form.node, len(_DEEP_MAGIC) if form is DEEPBSP else 0)
        return NodeSet(
            form, records("SEGS", form.seg), records("SSECTORS", form.subsector), nodes, level.vertices
        )
    return _read_extended(form, lumps[lump].read_whole(MAX_MAP_LUMP)[4:], level)


def _read_extended(form: NodeFormat, data: bytes, level: Map) -> NodeSet:
    if form.name.startswith("Z"):
        data = _inflate(data)
    (vertices,) = unpack("<I", data)
    if vertices > level.vertices:
        raise BadData(f"they were built for {vertices:,} vertices, but the level has {level.vertices:,}")
    position = 4
    runs: list[bytes] = []
    for layout in ("8x", form.subsector, form.seg, form.node):
        size = unpack("<I", data, position)[0] * struct.calcsize(layout)
        runs += unpack(f"{size}s", data, position + 4)
        position += 4 + size
    new_vertices, subsectors, segs, nodes = runs
    return NodeSet(form, segs, subsectors, nodes, vertices, len(new_vertices) // 8)


def _inflate(packed: bytes) -> bytes:
    stream = zlib.decompressobj()
    try:
        data = stream.decompress(packed, MAX_MAP_LUMP + 1)
    except zlib.error:
        raise BadData("their zlib stream is damaged") from None
    if len(data) > MAX_MAP_LUMP:
        raise BadData(f"they unpack to more than the limit of {MAX_MAP_LUMP >> 20} MB")
    if not stream.eof:
        raise BadData("their zlib stream is cut short")
    return data


def verify(tree: NodeSet, level: Map) -> None:
    """Raises `BadData` for the first index that would lead an engine astray."""
    _verify_segs(tree, level)
    _verify_subsectors(tree)
    _verify_nodes(tree)


def _verify_segs(tree: NodeSet, level: Map) -> None:
    form = tree.format
    plain = tree.vertices if form.gl_vertex else tree.vertices + tree.new_vertices
    miniseg = None if form in (VANILLA, DEEPBSP) else form.max_linedefs  # all ones: along no wall
    for number, (*ends, linedef) in enumerate(struct.iter_unpack(form.seg, tree.seg_data)):
        if linedef >= level.linedefs and linedef != miniseg:
            raise BadData(f"seg {number} lies on linedef {linedef}, but the level has {level.linedefs:,}")
        for end in ends:
            if (end & ~form.gl_vertex) >= (tree.new_vertices if end & form.gl_vertex else plain):
                raise BadData(f"seg {number} ends at a vertex that does not exist")


def _verify_subsectors(tree: NodeSet) -> None:
    records = struct.iter_unpack(tree.format.subsector, tree.subsector_data)
    if tree.format.subsector == "<I":  # only counts: each starts where the last one ended
        if (total := sum(count for (count,) in records)) != tree.segs:
            raise BadData(f"the subsectors hold {total:,} segs, but there are {tree.segs:,}")
        return
    for number, (count, first) in enumerate(records):
        if first + count > tree.segs:
            raise BadData(f"subsector {number} needs {first + count:,} segs, but there are {tree.segs:,}")


def _verify_nodes(tree: NodeSet) -> None:
    if not tree.subsectors or (tree.subsectors > 1 and not tree.nodes):
        raise BadData(f"there are {tree.subsectors:,} subsectors and {tree.nodes:,} nodes")
    leaf = tree.format.max_nodes
    reached = bytearray(tree.nodes)
    for number, children in enumerate(struct.iter_unpack(tree.format.node, tree.node_data)):
        for child in children:
            if (child & ~leaf) >= (tree.subsectors if child & leaf else tree.nodes):
                raise BadData(f"node {number} has a child that does not exist")
            if not child & leaf:
                if reached[child] or child == tree.nodes - 1:  # the root is last
                    raise BadData(f"node {number} leads to node {child} a second time, so they form no tree")
                reached[child] = True
