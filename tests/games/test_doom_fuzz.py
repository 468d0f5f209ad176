"""Damaged files give `BadData` or problems, and nothing else."""

import contextlib
import random
import tracemalloc

import pytest

from modpipe.problems.errors import BadData
from tests.games import doom_files as f
from tests.games.test_doom_game import ANIMDEFS
from tests.games.test_doom_ports import SKY_SCRIPTS, TEXTURES

MAX_MEMORY = 200 << 20
LUMPS = [
    *f.iwad_lumps(("MAP01",)),
    *f.gl_nodes("GL_MAP01"),
    *f.binary_map("MAP02", hexen=True, NODES=f.extended_nodes("XNOD"), SSECTORS=f.extended_nodes("XGL3")),
    *f.binary_map("MAP03", NODES=b"xNd4" + bytes(36), SEGS=bytes(32), SSECTORS=bytes(12)),
    *f.udmf_map("MAP04", ZNODES=f.extended_nodes("ZGLN")),
    ("ANIMATED", f.animated((1, "PLAIN", "SKY1", 8))),
    ("SWITCHES", f.switches(("PLAIN", "LAMP"))),
    ("ANIMDEFS", ANIMDEFS),
    ("TEXTURES", TEXTURES),
    ("ZMAPINFO", SKY_SCRIPTS["ZMAPINFO"]),
    *f.binary_map("MAP05", ["GONE"], ["F_SKY1"]),
    ("TALL", f.patch([[1, None]] * 300)),
    *f.between("P", [("BULB", f.png("red", offset=(1, 1)))]),
]
EXTREMES = (
    b"\0\0\0\0",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\0\0\0\x80",
    b"\xff\x0f",
    b"\xff",
    b'"',
    b"/*",
)


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(rng.choice((min(24, len(data)), len(data))) + 1)
        new = rng.choice(EXTREMES) if rng.random() < 0.5 else rng.randbytes(rng.randint(1, 2))
        data[at : at + len(new)] = new
    return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.15 else data)


def read_everything(game):
    for asset in game.assets.values():
        for method in (asset.raw, asset.details, asset.size):
            with contextlib.suppress(BadData):
                method()
        with contextlib.suppress(BadData):
            (found,) = asset.pictures(f.COLOURS)
            assert len(found.pixels) == found.width * found.height * len(found.mode)
    for level in game.levels:
        usage = game.usage(level)
        assert usage is None or usage.shown | usage.extras <= game.assets.keys()
    assert all(key in game.assets for animation in game.animations() for key in animation.keys)
    assert all(found.message and found.hint for found in (*game.findings(), *game.problems))


def damaged_lump(rng):
    lumps = list(LUMPS)
    for position in rng.sample(range(len(lumps)), 8):
        lumps[position] = lumps[position][0], mutated(lumps[position][1], rng)
    return f.wad(lumps, b"IWAD")


def damaged_directory(rng):
    data, size = f.wad(LUMPS), 16 * len(LUMPS)
    return mutated(data, rng) if rng.random() < 0.3 else data[:-size] + mutated(data[-size:], rng)


def damaged_pk3(rng):
    members = {"playpal.lmp": f.COLOURS, "sprites/a.png": f.png("red"), "patches/b.lmp": f.patch(f.solid(1))}
    members["maps/map01.wad"] = f.wad(f.udmf_map("MAP01"))
    if rng.random() < 0.5:
        return mutated(f.pk3(members), rng)
    return f.pk3({name: mutated(data, rng) for name, data in members.items()})


@pytest.mark.parametrize(
    ("make", "name"), [(damaged_lump, "a.wad"), (damaged_directory, "a.wad"), (damaged_pk3, "a.pk3")]
)
def test_mutated_files_are_read_or_refused(tmp_path, make, name):
    (tmp_path / "doom2.wad").write_bytes(f.iwad())
    rng = random.Random(6)
    for round_number in range(300):
        data = make(rng)
        if round_number % 10 == 0:  # tracing is too slow for every round
            tracemalloc.start()
        try:
            if game := f.opened(tmp_path, data, name):
                read_everything(game)
            assert tracemalloc.get_traced_memory()[1] < MAX_MEMORY
        finally:
            tracemalloc.stop()
