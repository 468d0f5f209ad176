"""Seeded damage for files, and a walk over everything that a game offers."""

import contextlib
import random
import struct
import tracemalloc

import msgspec

from modpipe.problems.errors import BadData

_NUMBERS = (0, 1, -1, -2, 128, 0x7FFF, 0xFFFF, 0x10000, 0x7FFFFFFF, -0x80000000)


def mutants(data, count):
    for seed in range(count):
        chance = random.Random(seed)
        mutant = bytearray(data)
        for _ in range(chance.randint(1, 3)):
            # Headers and directories lie at the two ends.
            at = chance.choice(
                [chance.randrange(len(data)), chance.randrange(64), len(data) - chance.randrange(64)]
            )
            match chance.randrange(8):
                case 0:
                    del mutant[at:]
                case 1:
                    mutant[at:at] = chance.randbytes(chance.randint(1, 8))
                case 2 | 3 | 4:
                    mutant[at & ~3 : (at & ~3) + 4] = struct.pack("<i", chance.choice(_NUMBERS))
                case _:
                    mutant[at : at + 1] = chance.randbytes(1)
        yield bytes(mutant)


def use_everything(game):
    """Returns whether any damage showed. Only an asset's methods may raise, and only `BadData`."""
    sound = 0
    for level in game.levels:
        usage = game.usage(level)
        assert usage is None or usage.shown | usage.extras <= game.assets.keys()
        assert game.own_art(level).keys() <= game.assets.keys()
        with contextlib.suppress(BadData):
            game.mesh(level)
    assert all(len(palette.colours) == 768 for palette in game.palettes())
    assert all(key in game.assets for animation in game.animations() for key in animation.keys)
    for asset in game.assets.values():
        game.palette(asset, None)
        assert asset.frames >= 0 and asset.frame_seconds > 0
        with contextlib.suppress(BadData):
            pictures = asset.pictures(bytes(768))
            assert len(pictures) == max(asset.frames, 1) and pictures[0].size == asset.size()
            assert all(len(one.pixels) == one.width * one.height * len(one.mode) for one in pictures)
            assert all(-(2**31) <= side < 2**31 for one in pictures for side in one.offset or ())
            msgspec.json.encode(asset.details())
            asset.raw()
            sound += 1
    game.findings()
    return bool(game.problems) or sound < len(game.assets)


def survives_damage(path, data, open_game, count=150):
    """Opens many damaged forms of a sound file, in bounded memory."""
    path.write_bytes(data)
    assert not use_everything(open_game())
    noticed = 0
    tracemalloc.start()
    try:
        for mutant in mutants(data, count):
            path.write_bytes(mutant)
            game = open_game()
            noticed += game is None or use_everything(game)
        assert tracemalloc.get_traced_memory()[1] < 100 << 20
    finally:
        tracemalloc.stop()
    assert noticed
