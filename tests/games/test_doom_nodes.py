import struct
import zlib

import pytest

from tests.games import doom_files as f

NO_NODES = {"SEGS": b"", "SSECTORS": b"", "NODES": b""}


def findings(folder, *more, **lumps):
    game = f.opened(folder, f.wad([*f.binary_map("MAP01", **lumps), *more]))
    return {found.rule: found.message for found in game.findings()}


def test_vanilla_nodes_are_counted_against_their_limits(tmp_path):
    assert findings(tmp_path) == {
        "node-format": "MAP01 is in Doom format, with vanilla nodes in NODES (1 of 32,768 nodes, "
        "4 of 32,768 segs, 2 of 32,768 subsectors). "
        "It loads in: the original games, Chocolate Doom, PrBoom+, Eternity, dsda-doom, GZDoom."
    }


@pytest.mark.parametrize(
    "name", [packing + kind for kind in ("NOD", "GLN", "GL2", "GL3") for packing in "XZ"]
)
def test_extended_nodes_are_told_by_their_signature(tmp_path, name):
    lump = "NODES" if name.endswith("NOD") else "SSECTORS"
    (message,) = findings(tmp_path, **NO_NODES | {lump: f.extended_nodes(name)}).values()
    assert f"{name} nodes in {lump} (1 of" in message
    assert ("Chocolate" in message, "PrBoom+" in message) == (False, name == "XNOD")
    assert ("newer than" in message) == (lump == "SSECTORS")


def test_udmf_loads_only_in_engines_that_read_it(tmp_path):
    (found,) = f.opened(tmp_path, f.wad(f.udmf_map("MAP01", ZNODES=f.extended_nodes("ZGL3")))).findings()
    assert found.message.endswith("It loads in: dsda-doom (newer than 0.25.6), GZDoom.")


def test_gl_nodes_are_found_in_a_gwa_and_for_a_long_name(tmp_path):
    (tmp_path / "TEST.GWA").write_bytes(f.wad(f.gl_nodes("GL_LEVEL", text=b"LEVEL=LONGNAME\n")))
    (found,) = f.opened(tmp_path, f.wad(f.binary_map("LONGNAME"))).findings()
    assert "and GL v5 nodes in GL_NODES (1 of" in found.message


def test_gzdoom_does_not_load_gl_v4(tmp_path):
    (message,) = findings(tmp_path, *f.gl_nodes("GL_MAP01", b"gNd4"), **NO_NODES).values()
    assert "GL v4" in message
    assert message.endswith("It loads in: GZDoom (which builds its own nodes).")


def test_missing_nodes_are_a_warning_but_one_subsector_needs_none(tmp_path):
    assert set(findings(tmp_path, **NO_NODES)) == {"missing-nodes", "node-format"}
    assert set(findings(tmp_path, NODES=b"", SSECTORS=struct.pack("<HH", 4, 0))) == {"node-format"}


@pytest.mark.parametrize(
    ("segs", "warned", "first_engine"),
    [(32768, False, "the original"), (32769, True, "PrBoom+"), (65537, True, "GZDoom (which")],
)
def test_too_many_segs_rule_engines_out(tmp_path, segs, warned, first_engine):
    found = findings(tmp_path, **f.vanilla_nodes(segs))
    assert ("node-limit" in found) == warned
    assert f"It loads in: {first_engine}" in found["node-format"]


@pytest.mark.parametrize(
    ("lumps", "cause"),
    [
        ({"SEGS": bytes(13)}, "SEGS ends in the middle"),
        ({"SEGS": bytes(12)}, "subsector 0 needs 2 segs"),
        ({"VERTEXES": bytes(4)}, "vertex that does not exist"),
        ({"LINEDEFS": b""}, "linedef 0"),
        ({"NODES": b""}, "2 subsectors and 0 nodes"),
        (f.vanilla_nodes(children=(0x8000, 0x8002)), "child that does not exist"),
        (f.vanilla_nodes(children=(0x8000, 0)), "no tree"),
        ({"NODES": f.extended_nodes("XNOD")[:-1]}, "cut short"),
        ({"NODES": f.extended_nodes("ZNOD")[:-6]}, "stream is cut short"),
        ({"NODES": b"ZNOD not zlib"}, "stream is damaged"),
        ({"NODES": f.extended_nodes("XNOD", vertices=5)}, "built for 5 vertices"),
        ({"NODES": f.extended_nodes("XNOD", counts=(2, 3))}, "hold 5 segs"),
    ],
)
def test_damaged_nodes_are_an_error_with_its_cause(tmp_path, lumps, cause):
    found = findings(tmp_path, **lumps)
    assert cause in found["damaged-nodes"]
    assert found["node-format"].endswith("GZDoom (which builds its own nodes).")


def test_inflation_is_bounded(tmp_path):
    assert (
        "limit of 64 MB"
        in findings(tmp_path, NODES=b"ZNOD" + zlib.compress(bytes(65 << 20), 1))["damaged-nodes"]
    )
