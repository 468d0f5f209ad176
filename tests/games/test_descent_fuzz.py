"""Seeded damage to each format: a game reports it, an asset raises `BadData`, and nothing else happens."""

import contextlib
import random
import tracemalloc

import pytest

from modpipe.files.disk import Disk
from modpipe.games import descent
from modpipe.problems.errors import BadData
from tests.games import descent_files as make
from tests.games.descent_files import Image, write

ROUNDS = 50
POG = make.pog({1: Image("a", 3, flags=8), 5: Image("b", bytes(4 * 4 * 8), 4, 8, flags=128)})
D2 = make.d2_files() | {
    "m.mn2": make.mission(["a.rl2", "b.rl2"], ["c.sl2"]),
    "m.hog": make.hog({"a long name for a file.txt": b"x", "b.rl2": make.level([0, 3], 27), "b.pog": POG}),
    "a.rl2": make.level([0, (1, 3), 4], palette="water.256"),
    "c.sl2": make.level([0, 4], 5),
    "a.pog": POG,
    "a.lgt": make.lgt({1: 1}),
    "water.256": make.palette(5),
}
D1 = make.d1_files() | {
    "m.msn": make.mission(["a.rdl", "b.sdl"]),
    "a.rdl": make.level([0, (1, 3)], 1),
    "b.sdl": make.level([0, (1, 3)], 1, shareware=True),
    "a.dtx": make.d1_pig([Image("lava#1", flags=8), Image("lamp")]),
}
TEXT = D1 | make.d1_files(table="bitmaps.bin")
CASES = [
    *((D2, name) for name in D2),
    *((D1, name) for name in D1),
    (TEXT | {"bitmaps.tbl": make.TBL.encode()}, "bitmaps.tbl"),
    (TEXT | {"bitmaps.bin": make.scramble(make.TBL)}, "bitmaps.bin"),
    (TEXT, "descent.pig"),
]


def mutate(data, rng):
    if rng.random() < 0.2:
        return data[: rng.randrange(len(data))]
    data = bytearray(data)
    for _ in range(rng.randint(1, 6)):
        near = rng.randrange(min(len(data), rng.choice([24, 300, len(data)])))
        at = rng.choice([near, near, len(data) - 1 - near])
        new = rng.choice(
            [rng.randbytes(1), b"\xff\xff\xff\x7f", b"\xff\xff\xff\xff", b"\0\0\0\x80", b"\0", b"9"]
        )
        data[at : at + len(new)] = new
    return bytes(data)


def count_failures(game):
    """Asks a game everything."""
    assets = list(game.assets.values())
    for level in game.levels:
        usage = game.usage(level)
        assert usage is None or usage.shown | usage.extras <= game.assets.keys()
        assets += game.own_art(level).values()
        with contextlib.suppress(BadData):
            game.mesh(level)
    failures = len(game.findings()) + (not game.palettes())
    for asset in assets:
        game.light(asset, "level01")
        palette = game.palette(asset, None)
        try:
            asset.size()
            pictures = asset.pictures(palette.colours if palette else b"")
        except BadData:
            failures += 1
            continue
        assert len(pictures) == (asset.frames or 1)
        assert all(len(p.pixels) == p.width * p.height * len(p.mode) for p in pictures)
    return failures + sum(problem.severity == "error" for problem in game.problems)


@pytest.mark.parametrize(("files", "name"), CASES, ids=[name for _, name in CASES])
def test_damage_is_reported_in_bounded_memory(tmp_path, files, name):
    folder = str(write(tmp_path, files))
    assert count_failures(descent.find_data(Disk(), folder, folder)) == 0
    rng = random.Random(name)
    noticed = 0
    tracemalloc.start()
    try:
        for _ in range(ROUNDS):
            write(tmp_path, {name: mutate(files[name], rng)})
            noticed += count_failures(descent.find_data(Disk(), folder, folder))
            if game := descent.open_source(Disk(), str(tmp_path / name), folder):
                count_failures(game)
        assert tracemalloc.get_traced_memory()[1] < 50 << 20
    finally:
        tracemalloc.stop()
    assert noticed
