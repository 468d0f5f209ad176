"""What `check` says about a map's nodes: formats, limits, damage, and the engines that load them."""

from modpipe.games.doom import nodes
from modpipe.games.doom.archive import Lumps, MapLumps
from modpipe.games.doom.maps import Map
from modpipe.games.doom.nodes import NodeSet
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData

VANILLA_LIMIT = 1 << 15  # the original games read vertex and seg numbers as signed

_ZDOOM = frozenset(form.name for form in nodes.EXTENDED.values())
_ORIGINAL = "the original games, Chocolate Doom"
_ENGINES = {
    _ORIGINAL: frozenset({"vanilla"}),
    "PrBoom+": frozenset({"vanilla", "DeePBSP", "XNOD"}),
    "Eternity": frozenset({"vanilla", "XNOD"}),
    "dsda-doom": frozenset({"vanilla", "DeePBSP", "XNOD", "ZNOD"}),
    "dsda-doom (newer than 0.25.6)": _ZDOOM,
    "GZDoom": _ZDOOM | {"vanilla", "DeePBSP", "GL v2", "GL v3", "GL v5"},
}
_UDMF_ENGINES = ("dsda-doom (newer than 0.25.6)", "GZDoom")
_OUTDATED = (nodes.GL_V1, nodes.GL_V3, nodes.GL_V4)


def check_nodes(source: MapLumps, gl_lumps: Lumps, level: Map) -> list[Diagnostic]:
    findings: list[Diagnostic] = []
    options = "-X -o" if level.format == "UDMF" else "-o"
    rebuild = f"Build the nodes again: save the level in its editor, or run `zdbsp {options} OUT.wad IN.wad`."

    def report(rule: str, text: str, hint: str = rebuild) -> None:
        findings.append(diagnose(rule, source.path, f"{source.name} {text}", hint))

    try:
        formats = list(nodes.find_formats(source.lumps, gl_lumps))
    except BadData as error:
        formats = []
        report("damaged-nodes", f"has damaged nodes: {error}.")
    if not formats and not findings:
        report("missing-nodes", "has no nodes. GZDoom builds its own while loading; most engines stop.")

    described, usable = [], []
    for form, lump in formats:
        described.append(f"damaged {form.name} nodes in {lump}")
        try:
            tree = nodes.read_nodes(form, lump, source.lumps | gl_lumps, level)
            if excess := _excess(tree, level):  # its numbers have wrapped, so there is nothing to verify
                hint = "Build extended nodes, with `zdbsp -X -o OUT.wad IN.wad`, or make the level smaller."
                report("node-limit", f"is too large for {form.name} nodes: {excess}.", hint)
            else:
                nodes.verify(tree, level)
                usable.append(tree)
        except BadData as error:
            report("damaged-nodes", f"has damaged {form.name} nodes in {lump}: {error}.")
            continue
        described[-1] = f"{form.name} nodes in {lump} ({_counts(tree)})"
        if not excess and form is nodes.VANILLA and not _fits_original(tree):
            text = f"has {tree.segs:,} segs and {tree.vertices:,} vertices, but {_ORIGINAL} and"
            hint = "Say that the level needs a limit-removing port, or make it smaller."
            report("node-limit", f"{text} other strict ports take at most {VANILLA_LIMIT:,} of each.", hint)

    outdated = [form.name for form, _ in formats if form in _OUTDATED]
    report(
        "node-format",
        f"is in {level.format} format, with {' and '.join(described) or 'no usable nodes'}. "
        f"It loads in: {_engines(usable, level)}.",
        f"{outdated[0]} is outdated; `glbsp -v5 IN.wad -o OUT.wad` writes GL v5."
        if outdated
        else "Name these engines in the mod's readme.",
    )
    return findings


def _counts(tree: NodeSet) -> str:
    form = tree.format
    max_segs = VANILLA_LIMIT if form is nodes.VANILLA and _fits_original(tree) else form.max_segs
    return (
        f"{tree.nodes:,} of {form.max_nodes:,} nodes, {tree.segs:,} of {max_segs:,} segs, "
        f"{tree.subsectors:,} of {form.max_nodes:,} subsectors"
    )


def _excess(tree: NodeSet, level: Map) -> str:
    form = tree.format
    vertices = max(tree.vertices, tree.new_vertices) if form.gl_vertex else tree.vertices + tree.new_vertices
    counts = (
        ("nodes", tree.nodes, form.max_nodes),
        ("segs", tree.segs, form.max_segs),
        ("subsectors", tree.subsectors, form.max_nodes),
        ("vertices", vertices, form.max_vertices),
        ("linedefs", level.linedefs, form.max_linedefs),
    )
    return ", ".join(f"{count:,} {what} (limit {limit:,})" for what, count, limit in counts if count > limit)


def _fits_original(tree: NodeSet) -> bool:
    return max(tree.segs, tree.vertices) <= VANILLA_LIMIT


def _engines(usable: list[NodeSet], level: Map) -> str:
    formats = {tree.format.name for tree in usable}
    engines = [engine for engine, loads in _ENGINES.items() if loads & formats]
    if level.format == "UDMF":
        engines = [engine for engine in engines if engine in _UDMF_ENGINES]
    if "dsda-doom" in engines:
        engines = [engine for engine in engines if not engine.startswith("dsda-doom (")]
    if not all(_fits_original(tree) for tree in usable if tree.format is nodes.VANILLA):
        engines = [engine for engine in engines if engine != _ORIGINAL]
    if level.format == "Hexen":  # the list is of Doom engines, and not all read its wider linedefs
        renamed = {_ORIGINAL: "the original Hexen, Chocolate Hexen"}
        engines = [renamed.get(engine, engine) for engine in engines if engine not in ("PrBoom+", "Eternity")]
    if "GZDoom" not in engines:
        engines.append("GZDoom (which builds its own nodes)")
    return ", ".join(engines)
