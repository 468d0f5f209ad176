"""With a lock and no game, every command gives what it gives with the game."""

import json
import random
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

import modpipe
from tests import small_games as games
from tests.games import dark_forces_files, doom_files
from tests.small_games import door, enlarged, lamp, rock, shown
from tests.support import SAMPLES, encoded, make_mod, picture, rules, run, snapshot, write

FREEDOOM = Path("/usr/share/games/doom/freedoom2.wad")


def hires(indices, holes=False):
    return encoded(enlarged(shown(indices, holes)).convert("RGB"))


def descent(folder):
    games.descent(folder)
    art = {"lamp.png": hires(lamp(2)), "my rock.png": hires(rock(5))}
    art |= {f"door#{number}.png": hires(door(gap), True) for number, gap in enumerate((2, 8))}
    return make_mod(folder, "[mission]\nrock: mods/m/textures/my rock", art)


def quake(folder):
    games.quake(folder)
    art = {"lamp.png": hires(lamp(2)), "tower/wall.png": hires(rock(5)), "wall.png": encoded(shown(rock(1)))}
    return make_mod(folder, "", art)


def doom(folder):
    write(folder, {"doom2.wad": doom_files.iwad()})
    return make_mod(folder, "[mission]\nplain: art", ["art.png", "lamp.png"], {"flats/step1.png": None})


def dark_forces(folder):
    dark_forces_files.write_game(folder)
    return make_mod(folder, "", ["wall.png"])


def sample(folder):
    shutil.copytree(SAMPLES, folder, ignore=shutil.ignore_patterns("draw"))
    mod = folder / "mods/reactor"
    shutil.copytree(folder / "mods/common", mod / "common")
    lines = (mod / "texture-mappings.txt").read_text("utf-8")
    return write(mod, {"texture-mappings.txt": lines.replace("mods/common", "mods/reactor/common")})


def answers(mod, out, **options):
    """What every command says and writes."""
    manifest = modpipe.build(mod, out / "build", **options)
    packed = modpipe.pack(mod, out / "pack.zip", emissive=True, **options)
    said = [modpipe.resolve(mod, level, **options) for level in [None, *manifest.levels][:4]]
    said += [modpipe.check(mod, deep=True, **options), packed.diagnostics, packed.files]
    assert packed.written, packed.diagnostics
    return json.loads(modpipe.to_json(said)), snapshot(out)


def cloned(mod, tmp_path):
    return shutil.copytree(mod, tmp_path / "server/work/checkout")


@pytest.mark.parametrize("make", [descent, quake, doom, dark_forces, sample])
def test_a_clone_without_the_game_gives_the_same_answers_and_bytes(tmp_path, make):
    mod = make(tmp_path / "game")
    unlocked = answers(mod, tmp_path / "unlocked")
    assert modpipe.lock(mod).written and not modpipe.lock(mod).written
    assert answers(mod, tmp_path / "home") == unlocked
    assert answers(cloned(mod, tmp_path), tmp_path / "server/out") == unlocked


def test_a_mod_that_lies_apart_from_its_game_is_locked_without_the_paths_of_its_author(tmp_path):
    mod = shutil.move(descent(tmp_path / "game"), tmp_path / "m")
    write(mod, {"modpipe.toml": f"game_dir = '{tmp_path / 'game'}'"})
    modpipe.lock(mod)
    assert tmp_path.name not in (mod / "modpipe.lock").read_text("utf-8")
    at_home = answers(mod, tmp_path / "home")
    shutil.rmtree(tmp_path / "game")
    assert answers(cloned(mod, tmp_path), tmp_path / "server/out") == at_home


@pytest.fixture
def clone(tmp_path):
    modpipe.lock(mod := descent(tmp_path / "game"))
    return cloned(mod, tmp_path)


def test_a_typo_and_a_deleted_frame_fail_without_the_game(clone):
    write(clone, {"texture-mappings.txt": "[mission]\nrokc: my rock"})
    (clone / "textures/door#1.png").unlink()
    assert {"too-few-frames", "unknown-texture"} <= set(rules(modpipe.check(clone)))


def test_only_an_edit_that_needs_the_game_is_an_error_and_it_names_the_file(clone, tmp_path):
    write(clone, {"textures/my rock.png": hires(rock(6))})
    assert modpipe.pack(clone, tmp_path / "m.zip").written
    write(clone, {"textures/lamp.png": hires(lamp(2, x=13))})
    for command in ["check"], ["build", "-o", tmp_path / "out"], ["pack", "-o", tmp_path / "m.zip"]:
        said = run(*command, clone, status=1).stdout
        assert "mods/m/textures/lamp.png: error" in said and "modpipe lock" in said


def test_a_changed_level_of_the_mod_needs_the_game(tmp_path):
    mod = write(doom(tmp_path / "game"), {"TEXTURES.txt": "texture NEW, 4, 4\n{\n}\n"})
    modpipe.lock(mod)
    clone = write(cloned(mod, tmp_path), {"TEXTURES.txt": "texture NEW, 4, 4\r\n{\r\n}\r\n"})
    assert rules(modpipe.check(clone), "error") == []
    write(clone, {"TEXTURES.txt": "", "more.wad": b"PWAD" + bytes(8)})
    assert [one.file for one in modpipe.check(clone) if one.rule == "needs-game"] == [
        "mods/m/TEXTURES.txt",
        "mods/m/more.wad",
    ]


@pytest.mark.parametrize("edit", ["image", "game", "conflict", "rename"])
def test_with_the_game_a_stale_lock_is_reported_and_changes_nothing(tmp_path, edit):
    modpipe.lock(mod := quake(tmp_path))
    assert "stale-lock" not in rules(modpipe.check(mod))
    if edit == "rename":
        mod = mod.rename(mod.with_name("other"))
    changes = {
        "image": {"mods/m/textures/lamp.png": hires(lamp(2, x=13))},
        "game": {"id1/maps/tower.bsp": (tmp_path / "id1/maps/start.bsp").read_bytes()},
        "conflict": {"mods/m/modpipe.lock": "<<<<<<< HEAD"},
    }
    write(tmp_path, changes.get(edit, {}))
    assert "stale-lock" in rules(modpipe.check(mod)) and rules(modpipe.check(mod), "error") == []
    run("lock", mod)
    assert "stale-lock" not in rules(modpipe.check(mod))


def test_one_edit_changes_few_lines(tmp_path):
    modpipe.lock(mod := sample(tmp_path / "game"))
    before = (mod / "modpipe.lock").read_bytes().splitlines()
    write(mod, {"textures/cage lamp.png": picture(size=(128, 128))})
    modpipe.lock(mod)
    assert len(before) > 50 and 0 < len({*before} ^ {*(mod / "modpipe.lock").read_bytes().splitlines()}) < 10


def test_locking_without_the_game_keeps_the_lock(clone):
    before = snapshot(clone)
    assert "--game-dir" in run("lock", clone, status=2).stderr and snapshot(clone) == before


def test_a_lock_of_a_later_format_is_refused(clone):
    write(clone, {"modpipe.lock": '{"format": 2}'})
    assert "later modpipe" in run("check", clone, status=2).stderr


def test_a_lock_trusts_no_folder(clone):
    write(clone.parent, {"private/photo.png": None})
    write(clone, {"texture-mappings.txt": "[mission]\nrock: mods/private/photo"})
    assert "untrusted-path" in rules(modpipe.check(clone))


def test_a_mutated_lock_gives_an_answer_or_a_message(clone, tmp_path):
    sound, chance, refused = (clone / "modpipe.lock").read_bytes(), random.Random(1), 0
    for _ in range(150):
        data = bytearray(sound)
        data[chance.randrange(len(data))] = chance.choice(b'0123456789-ax"')
        write(clone, {"modpipe.lock": data})
        try:
            modpipe.build(clone, tmp_path / "out")
        except modpipe.ModpipeError:
            refused += 1
    assert 0 < refused < 150


@pytest.mark.parametrize("name", ["d2-demo", "freedoom"])
def test_real_games(corpus, tmp_path, name):
    if name == "freedoom" and not FREEDOOM.exists():
        pytest.skip("needs Freedoom")
    files = [FREEDOOM] if name == "freedoom" else (corpus / "descent" / name).iterdir()
    mod = write(tmp_path / "game", {file.name: file.read_bytes() for file in files}) / "mods/m"
    for image in modpipe.export(mod.parents[1], tmp_path / "art", level=1).images[::2]:
        if image.frame is None:
            art = enlarged(Image.open(tmp_path / "art" / image.file).convert("RGBA"), 2)
            write(mod, {image.file: encoded(art)})
    modpipe.lock(mod)
    assert answers(cloned(mod, tmp_path), tmp_path / "server/out") == answers(mod, tmp_path / "home")


@pytest.mark.parametrize("name", ["m", "it's ${{ secrets.X }} $(x)"])
def test_the_workflow_is_valid_and_its_commands_work_in_a_clone(tmp_path, name):
    mod = descent(tmp_path / "game")
    shutil.rmtree(mod)
    mod = write(mod.with_name(name), {"textures/rock.png": None, "modpipe.toml": "base = ['../theirs']"})
    write(mod.with_name("theirs"), {"textures/rock.png": None})
    (tmp_path / "game/mods/.git").mkdir()
    run("init", mod, "--workflow")
    run("lock", mod)
    clone = shutil.copytree(mod.parent, tmp_path / "clone")
    (workflow,) = clone.glob(".github/workflows/*.yml")
    text = workflow.read_text("utf-8")
    quoted = re.search("MOD: (.*)", text)[1]
    assert json.loads(quoted).replace("${{ '${{' }}", "${{") == name
    for command in re.findall("run: modpipe (.*)", text):
        words = [word.replace("$MOD", name).replace("$RUNNER_TEMP", "..") for word in shlex.split(command)]
        run(*(word.replace("$PACK", "m.zip") for word in words), cwd=clone)
    assert (tmp_path / "new/m.zip").exists()
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint")
    assert subprocess.run(["actionlint", workflow], capture_output=True, text=True).stdout == ""


def test_locking_a_clone_again_keeps_the_mods_name(clone, tmp_path):
    assert not modpipe.lock(clone, game_dir=tmp_path / "game").written


@pytest.mark.parametrize(
    "command",
    [
        ["upscale"],
        ["export", "-o", "out", "--still-stock"],
        ["export", "-o", "out", "--level", "1", "--scene"],
    ],
)
def test_what_needs_the_games_pictures_says_so(clone, tmp_path, command):
    assert "--game-dir" in run(command[0], clone, *command[1:], cwd=tmp_path, status=2).stderr


def test_a_mission_that_was_locked_without_its_game_keeps_its_pictures(tmp_path):
    mod = make_mod(tmp_path, files={"mine.wad": b"PWAD" + doom_files.iwad()[4:]})
    modpipe.lock(mod)
    assert "stale-lock" not in rules(modpipe.check(clone := cloned(mod, tmp_path)))
    assert modpipe.upscale(mod, ["plain"]).added and modpipe.upscale(clone, ["plain"]).added


@pytest.mark.parametrize(("make", "file"), [(doom, "TEXTURES.txt"), (quake, "maps/mine.bsp")])
def test_damage_in_the_mods_own_data_is_not_taken_for_a_missing_game(tmp_path, make, file):
    modpipe.lock(mod := make(tmp_path))
    write(mod, {file: "{ not sound"})
    assert rules(modpipe.check(mod), "error") == ["damaged-data"]


def test_a_lock_with_an_impossible_size_is_refused(clone):
    text = (clone / "modpipe.lock").read_text("utf-8")
    write(clone, {"modpipe.lock": re.sub(r'"sizes": \[\[[0-9]+', '"sizes": [[0', text)})
    assert "damaged" in run("check", clone, status=2).stderr


def test_what_a_killed_lock_left_is_cleared_away(tmp_path):
    modpipe.lock(mod := write(descent(tmp_path), {".modpipe-0123456789ab.tmp": "{"}))
    assert not list(mod.glob("*.tmp"))
