"""`upscale`, with its own filter, with an upscaler that it runs, and with one that the user runs."""

import errno
import os
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import modpipe
from modpipe.files import writing
from modpipe.images import read
from modpipe.images.picture import KEY_COLOUR
from tests import small_games as games
from tests.games import doom_files
from tests.small_games import disc, door, enlarged, rock, shown
from tests.support import encoded, make_mod, picture, rules, run, snapshot, write

EVERY_PICTURE = ["blink#0.png", "blink#1.png", "door#0.png", "door#1.png", "lamp.png", "rock.png"]

# It notes the files that it is given in a log beside it. At the file named like `fault`, it acts up.
UPSCALER = """
import os, subprocess, sys, time
from PIL import Image
source, target, pattern, scale = sys.argv[1:]
here = os.path.dirname(sys.argv[0])
fault, _, victim = open(os.path.join(here, "fault")).read().partition(" ")
names = sorted(os.listdir(source))
print(*names, file=open(os.path.join(here, "log"), "a"), flush=True)
for name in names:
    path = os.path.join(target, pattern % name[:-4])
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if victim and name.startswith(victim):
        if fault == "fails":
            open(path, "wb").write(open(os.path.join(source, name), "rb").read()[:60])
            sys.exit("vkQueueSubmit failed")
        if fault == "hangs":
            beat = "import sys, time\\nwhile True: open(sys.argv[1], 'a').write('.'); time.sleep(0.01)"
            subprocess.run([sys.executable, "-c", beat, os.path.join(here, "beat")])
        continue
    image = Image.open(os.path.join(source, name))
    image.resize([round(side * float(scale)) for side in image.size], Image.BICUBIC).save(path)
"""


@pytest.fixture
def mod(tmp_path):
    return make_mod(games.descent(tmp_path / "game"))


@pytest.fixture
def upscaler(tmp_path):
    def command(pattern="%s.png", scale=2, fault=""):
        script = write(tmp_path / "my tools", {"up.py": UPSCALER, "fault": fault}) / "up.py"
        return f'"{sys.executable}" "{script}" {{in}} {{out}} "{pattern}" {scale}'

    command.folder = tmp_path / "my tools"
    return command


def pictures(mod):
    return [name for name in sorted(os.listdir(mod / "textures")) if not name.endswith("_mtl.png")]


def pixels(mod, name):
    return np.asarray(Image.open(mod / "textures" / name).convert("RGBA")).astype(int)


def assert_sound(mod):
    assert pictures(mod) == EVERY_PICTURE
    assert rules(modpipe.check(mod, deep=True)) == []


def test_one_command_starts_a_mod_that_tiles_and_has_its_holes_and_glow(tmp_path):
    game, mod = games.descent(tmp_path / "game"), tmp_path / "hd"
    assert "Added 6 pictures" in run("upscale", mod, "--game-dir", game).stdout
    assert_sound(mod)
    tiled = enlarged(Image.fromarray(np.tile(shown(rock(1)), (3, 3, 1)))).crop((128, 128, 256, 256))
    assert np.abs(pixels(mod, "rock.png")[..., :3] - tiled).max() <= 4

    opened, wanted = pixels(mod, "door#1.png"), door(8).repeat(4, 0).repeat(4, 1)
    key, solid = (opened == (*KEY_COLOUR, 0)).all(axis=2), opened[..., 3] == 255
    assert (key == (wanted == games.KEY)).mean() > 0.99 and (solid == (wanted < games.KEY)).mean() > 0.99
    assert (opened[~key][:, 2] < 50).all() and (opened[~key][:, 0] > 20).all()  # neither purple nor black

    [frame] = modpipe.build(mod, tmp_path / "out").mission.textures["lamp"].frames
    assert frame.emissive.method == "stock"
    os.remove(mod / "modpipe.toml")  # without the game, the map beside the picture serves
    [frame] = modpipe.build(mod, tmp_path / "out").mission.textures["lamp"].frames
    assert (np.asarray(Image.open(tmp_path / "out" / frame.emissive.file)) > 127)[disc(12, 14, 5, 4)].all()


def test_files_that_are_there_are_never_touched(mod):
    mine = {"textures/ROCK.tga": None, "textures/mine#0.png": None, "textures/mine#1.png": None}
    write(mod, {**mine, "textures/lamp_glow.png": None, "texture-mappings.txt": "[mission]\nblink: mine"})
    before = snapshot(mod)
    done = modpipe.upscale(mod)
    assert [os.path.basename(path) for path in sorted(done.added)] == ["door#0.png", "door#1.png", "lamp.png"]
    assert done.kept == 2 and snapshot(mod).items() > before.items() and len(snapshot(mod)) == len(before) + 3
    assert modpipe.upscale(mod).added == []


def test_names_and_levels_choose_the_textures(mod):
    modpipe.upscale(mod, level=1, scale=2)
    assert pictures(mod) == ["lamp.png", "rock.png"] and pixels(mod, "rock.png").shape == (64, 64, 4)
    modpipe.upscale(mod, ["DOOR*"])
    assert pictures(mod) == EVERY_PICTURE[2:]
    assert "Did you mean blink?" in run("upscale", mod, "blnik", status=1).stdout


def test_a_sprite_is_not_wrapped(mod):
    modpipe.upscale(mod, ["sprites/*"])
    alpha = pixels(mod, "spark#0.png")[..., 3]
    assert alpha[40:88, 0].all() and not alpha[:, -1].any()


def test_offsets_are_scaled_and_a_flat_named_like_a_wall_keeps_its_own_picture(tmp_path):
    lumps = [
        *doom_files.iwad_lumps(),
        *doom_files.between("S", [("GEMAA0", doom_files.patch(doom_files.solid(9), offset=(2, -3)))]),
        *doom_files.between("F", [("PLAIN", doom_files.flat(77))]),
    ]
    mod = make_mod(write(tmp_path, {"doom2.wad": doom_files.wad(lumps, b"IWAD")}))
    modpipe.upscale(mod, ["gemaa0", "textures/plain"], scale=3)
    assert read.decode((mod / "textures/GEMAA0.png").read_bytes(), "a.png").offset == (6, -9)
    textures = modpipe.build(mod, tmp_path / "out").mission.textures
    assert textures["plain"].frames[0].file == "mods/m/textures/PLAIN.png"
    assert textures["flats/plain"].frames[0].file == "mods/m/flats/PLAIN.png"


def test_a_map_with_its_own_version_of_a_texture_keeps_it(tmp_path):
    mod = make_mod(games.quake(tmp_path))
    modpipe.upscale(mod, ["wall"], scale=2)
    for name, seed in ("wall.png", 1), ("tower/wall.png", 4):
        assert np.abs(pixels(mod, name)[..., :3] - enlarged(shown(rock(seed)), 2)).mean() < 2


@pytest.mark.parametrize(
    ("pattern", "scale", "side"),
    [
        ("%s_out.png", 4, 128),
        ("%s(UpRGB)(scale)(x1.600000).png", 1.6, 51),
        ("upscayl_jpg_4x/%s_upscayl_3x_ultrasharp.jpg", 3, 96),
        ("4x-%s.png.webp", 2, 64),
    ],
)
def test_an_upscalers_names_formats_and_scales_are_accepted(mod, upscaler, pattern, scale, side):
    assert modpipe.upscale(mod, command=upscaler(pattern, scale)).diagnostics == []
    assert_sound(mod)
    assert np.abs(pixels(mod, "rock.png")[..., :3] - enlarged(shown(rock(1)), side / 32)).mean() < 5
    assert len((upscaler.folder / "log").read_text().splitlines()) == 1


def test_a_given_scale_beats_the_upscalers(mod, upscaler):
    modpipe.upscale(mod, ["rock"], scale=2, command=upscaler(scale=4))
    assert pixels(mod, "rock.png").shape == (64, 64, 4)


@pytest.mark.parametrize(
    ("fault", "words", "again"),
    [("fails", "vkQueueSubmit failed", 3), ("skips", "left pictures out", 1), ("hangs", "was stopped", 3)],
)
def test_a_second_run_goes_on_where_the_upscaler_gave_up(mod, upscaler, fault, words, again):
    if fault == "hangs" and "WINEPREFIX" in os.environ:
        pytest.skip("Wine's taskkill cannot stop what a program has started")
    said = run("upscale", mod, "--with", upscaler(fault=f"{fault} door_1"), "--timeout", 5, status=1).stdout
    assert words in said and "door" in said and "again" in said
    assert "blink#1.png" in pictures(mod) and "door#0.png" not in pictures(mod)
    if fault == "hangs":  # what the upscaler started is stopped too
        size = (beat := upscaler.folder / "beat").stat().st_size
    run("upscale", mod, "--with", upscaler())
    assert_sound(mod)
    assert len((upscaler.folder / "log").read_text().splitlines()[1].split()) == again
    assert fault != "hangs" or beat.stat().st_size == size


def test_a_result_that_is_not_enlarged_is_refused(mod, upscaler):
    done = modpipe.upscale(mod, ["rock"], command=upscaler(scale=1))
    assert done.waiting == ["rock"] and any("not enlarged" in found.message for found in done.diagnostics)


@pytest.mark.parametrize(
    ("command", "words"),
    [("no-such-upscaler {in} {out}", "not found"), ("python", "{in}"), ("'a {in} {out}", "quote")],
)
def test_a_bad_command_is_refused(mod, command, words):
    assert words in run("upscale", mod, "--with", command, status=2).stderr


def test_no_shell_sees_the_command(mod, upscaler):
    modpipe.upscale(mod, ["rock"], command=upscaler("%s & echo $HOME; x.png"))
    assert pictures(mod) == ["rock.png"]


def test_the_round_trip_in_two_steps(mod, tmp_path):
    folder = tmp_path / "upscaling"
    assert "run this command again" in run("upscale", mod, "--through", folder).stdout
    assert not (mod / "textures").exists()
    *others, last = sorted((folder / "in").iterdir())
    for path in others:
        write(folder, {f"in/upscayl_png_4x/{path.name}": encoded(enlarged(Image.open(path)))})
    assert modpipe.upscale(mod, through=folder).waiting == ["rock"]
    write(folder, {f"out/{last.name}": picture(size=(100, 200))})
    assert "stretched" in run("upscale", mod, "--through", folder, status=1).stdout
    write(folder, {f"out/{last.name}": encoded(enlarged(Image.open(last)))})
    before = snapshot(folder)
    run("upscale", mod, "--through", folder)
    assert_sound(mod)
    assert snapshot(folder) == before


@given(st.sampled_from(["png", "jpeg", "webp", "bmp", "tiff"]), st.integers(0, 400), st.binary(max_size=4))
def test_a_damaged_result_is_a_message(tmp_path_factory, kind, place, junk):
    game = games.descent(tmp_path_factory.mktemp("game"))
    modpipe.upscale(mod := make_mod(game), ["rock"], through=game / "work")
    [sent] = (game / "work/in").iterdir()
    data = encoded(enlarged(Image.open(sent), 2), kind)
    damaged = data[:place] + junk + data[place + len(junk) :] if junk else data[:place]
    write(game, {f"work/out/{sent.stem}.{kind}": damaged})
    done = modpipe.upscale(mod, ["rock"], through=game / "work")
    assert done.added or rules(done.diagnostics) == ["cannot-upscale"]


@pytest.mark.parametrize("room", range(0, 9, 2))
def test_after_a_full_disk_a_second_run_gives_the_same_files(mod, tmp_path, monkeypatch, room):
    modpipe.upscale(clean := make_mod(games.descent(tmp_path / "other")))
    create_file = writing.create_file

    def until_full(path, data):
        if len(os.listdir(os.path.dirname(path))) >= room:
            raise OSError(errno.ENOSPC, "No space left on device")
        return create_file(path, data)

    with monkeypatch.context() as patch:
        patch.setattr("modpipe.edits.upscaling.run.create_file", until_full)
        with pytest.raises(modpipe.ModpipeError, match="no space"):
            modpipe.upscale(mod)
    write(mod, {"textures/.modpipe-0123456789ab.tmp": "as a kill leaves it"})
    modpipe.upscale(mod)
    assert snapshot(mod) == snapshot(clean)


def test_without_the_game_nothing_is_made(tmp_path):
    assert "--game-dir" in run("upscale", tmp_path / "hd", status=2).stderr
    assert not (tmp_path / "hd").exists()


def test_progress_is_reported_while_the_upscaler_runs(mod, upscaler):
    seen = []
    modpipe.upscale(mod, command=upscaler(), progress=lambda *state: seen.append(state))
    assert any((label, total) == ("Upscaling", 6) for label, _, total in seen)
