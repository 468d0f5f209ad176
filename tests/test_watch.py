"""`watch` follows every kind of edit, and ends with what a clean build gives."""

import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress

import pytest

import modpipe
from modpipe.builds.builder import Builder
from modpipe.files.writing import replace
from tests.games.dark_forces_files import bm, gob, write_game
from tests.support import command, eventually, indexed, make_mod, manifest_in, snapshot, write
from tests.test_build import locked_by_another_program

SETTINGS = {"modpipe.toml": 'fullbright = "224-255"'}


def lamp(number, kind="png"):
    return indexed([240, number], kind=kind)


@contextmanager
def watching(mod, out, **options):
    """Yields a function that waits until the output equals a clean build. Its `updates` are those so far."""
    stop, updates = threading.Event(), []
    thread = threading.Thread(target=lambda: updates.extend(modpipe.watch(mod, out, stop=stop, **options)))

    def caught_up():
        with tempfile.TemporaryDirectory() as clean:
            manifest = modpipe.build(mod, clean, **{key: options[key] for key in options.keys() - {"poll"}})
            expected = snapshot(clean)

        def same():
            with suppress(FileNotFoundError, PermissionError):
                return snapshot(out) == expected and updates and updates[-1].manifest == manifest

        eventually(same)
        return manifest

    caught_up.updates = updates
    thread.start()
    try:
        caught_up()
        yield caught_up
    finally:
        stop.set()
        thread.join()


def save_by_rename(path, content):
    write(path.parent, {"~save.tmp": content})
    replace(path.parent / "~save.tmp", path)


@pytest.mark.parametrize("poll", [False, True])
def test_saves_by_rename_are_followed_in_the_mod_and_in_the_shared_folder(tmp_path, poll):
    write(tmp_path, {"mods/art/x.png": lamp(1)})
    mod = make_mod(tmp_path, "", [], SETTINGS)
    with watching(mod, tmp_path / "out", poll=poll) as caught_up:
        for key in "ab":
            save_by_rename(
                mod / "texture-mappings.txt", f"[settings]\ntexture folder: mods/art\n[mission]\n{key}: %x"
            )
            assert list(caught_up().mission.textures) == [key]
        save_by_rename(tmp_path / "mods/art/x.png", lamp(250))
        assert caught_up().mission.textures["b"].frames[0].emissive.pixels == 2


def test_updates_say_what_changed_in_which_level(tmp_path):
    mod = make_mod(tmp_path, "", {"a.png": lamp(1), "level01/a.png": lamp(2), "level02/b.png": lamp(3)})
    with watching(mod, tmp_path / "out") as caught_up:
        save_by_rename(mod / "textures/level01/a.png", lamp(4))
        caught_up()
        (mod / "textures/a.png").unlink()
        caught_up()
    changes = [(c.level, c.texture, c.change) for update in caught_up.updates for c in update.changes]
    assert changes == [("level01", "a", "changed"), ("mission", "a", "removed")]


def test_settings_and_palette_are_followed_and_an_error_does_not_end_it(tmp_path):
    palette = write(tmp_path / "elsewhere", {"p.lmp": bytes(768)}) / "p.lmp"
    mod = make_mod(tmp_path, "", {"a.png": indexed([240], palette=b"\x80" * 768)}, SETTINGS)
    with watching(mod, tmp_path / "out", palette=palette) as caught_up:
        good = snapshot(tmp_path / "out")
        save_by_rename(mod / "modpipe.toml", "fullbrite = 1")
        assert "fullbrite" in eventually(lambda: caught_up.updates[-1].error).message
        assert snapshot(tmp_path / "out") == good
        write(mod, SETTINGS)
        caught_up()
        palette.write_bytes(b"\x80" * 768)
        assert caught_up().mission.textures["a"].frames[0].emissive


def test_a_half_written_file_is_picked_up_once_whole(tmp_path):
    mod = make_mod(tmp_path, "", ["b.png"], SETTINGS)
    with watching(mod, tmp_path / "out") as caught_up:
        with open(mod / "textures/a.png", "wb", buffering=0) as file:
            file.write(lamp(1)[:50])
            assert caught_up().mission.textures["a"].status == "broken"
            file.write(lamp(1)[50:])
        assert caught_up().mission.textures["a"].status == "replaced"


@pytest.mark.parametrize("folder", ["mods/m/textures", "mods/art/ice", "mods/art", "mods/m", "mods"])
@pytest.mark.parametrize("how", ["moved", "deleted"])
def test_folders_may_vanish_and_come_back(tmp_path, folder, how):
    if sys.platform == "win32" and how == "deleted" and folder != "mods/m/textures":
        pytest.skip("Wine cannot delete a folder that is open for watching")
    game = write(tmp_path / "game", {"mods/art/ice/x.png": lamp(1)})
    mod = make_mod(game, "[mission]\nb: mods/art/ice/x", {"a.png": lamp(2)}, SETTINGS)
    with watching(mod, tmp_path / "out") as caught_up:
        seen = len(caught_up.updates)
        if how == "moved":
            replace(game / folder, tmp_path / "away")
            eventually(lambda: len(caught_up.updates) > seen)
        else:  # and back at once, perhaps with the same inode
            shutil.copytree(game / folder, tmp_path / "away")
            shutil.rmtree(game / folder)
        shutil.copytree(tmp_path / "away", game / folder)
        caught_up()
        time.sleep(0.3)
        for number, file in enumerate(["mods/art/ice/x.png", "mods/m/textures/a.png"]):
            write(game, {file: lamp(250 + number)})
            caught_up()


def test_links_are_followed_to_their_targets(tmp_path):
    write(tmp_path, {"mods/art/a.png": lamp(1), "mods/levels/b.png": lamp(2)})
    real = make_mod(tmp_path, "", ["c.png"], SETTINGS)
    (real / "textures/a.png").symlink_to(tmp_path / "mods/art/a.png")
    (real / "textures/level01").symlink_to(tmp_path / "mods/levels")
    (mod := tmp_path / "mods/alias").symlink_to(real)
    with watching(mod, tmp_path / "out") as caught_up:
        for file in "mods/art/a.png", "mods/levels/b.png", "mods/levels/d.png", "mods/m/textures/c.png":
            write(tmp_path, {file: lamp(250)})
            caught_up()


def test_output_inside_the_mod_does_not_keep_it_building(tmp_path, monkeypatch):
    from modpipe.builds.builder import Builder

    mod, runs, run = make_mod(tmp_path, "", {"a.png": lamp(1)}, SETTINGS), [], Builder.run
    with watching(mod, mod / "out"):
        monkeypatch.setattr(Builder, "run", lambda *arguments: runs.append(1) or run(*arguments))
        time.sleep(1)
    assert len(runs) <= 1  # it may look once more, as the mod's folder has a new entry


def test_a_thousand_files_at_once(tmp_path):
    mod = make_mod(tmp_path, "", ["a.png"], SETTINGS)
    with watching(mod, tmp_path / "out") as caught_up:
        write(mod, {f"textures/level0{n % 3}/t{n}.png": lamp(n % 256) for n in range(1000)})
        assert len(caught_up().files) == 1001


def test_a_thousand_random_edits_end_in_a_clean_build(tmp_path):
    chance = random.Random(8)
    mod = make_mod(tmp_path, "", ["a.png"], SETTINGS)
    folders = [mod / "textures", mod / "textures/level01", mod / "textures/slevel01", tmp_path / "mods/art"]
    with watching(mod, tmp_path / "out") as caught_up:
        for number in range(1, 1001):
            kind = chance.choice(["png", "tga"])
            path = (
                chance.choice(folders) / f"{chance.choice(['a', 'b', 'b_mtl', 'x y', 'z#0', 'z#1'])}.{kind}"
            )
            art = lamp(chance.randrange(200, 256), kind)
            lines = [
                f"[{s}]\n{chance.choice('acd')}: {chance.choice(['x y', 'z', 'mods/art/b'])}"
                for s in ("mission", "level1")
            ]
            # Wine cannot delete a folder that is open for watching.
            may_go = number % 5 == 0 and (sys.platform != "win32" or mod in path.parents)
            action, *arguments = chance.choice(
                [
                    *[(write, path.parent, {path.name: art})] * 4,
                    (write, path.parent, {path.name: art[:30]}),
                    (save_by_rename, path, art),
                    (path.unlink, True),
                    (save_by_rename, mod / "texture-mappings.txt", "\n".join(lines)),
                    (shutil.rmtree, path.parent if may_go else tmp_path / "none", True),
                ]
            )
            with suppress(PermissionError):  # on Windows, a deleted file keeps its name while it is read
                action(*arguments)
            time.sleep(chance.choice([0, 0, 0, 0.001, 0.02]))
            if number % 25 == 0:
                caught_up()


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_the_command_shows_changes_and_ends_cleanly(tmp_path):
    mod, out, log = make_mod(tmp_path, "", ["a.png"]), tmp_path / "out", tmp_path / "log"
    with (
        log.open("w") as stream,
        subprocess.Popen(
            command("watch", mod, "-o", out),
            stdout=stream,
            stderr=stream,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
    ):
        try:
            eventually(lambda: "Watching" in log.read_text())
            write(tmp_path, {"game.log": "a new file in the game folder"})
            time.sleep(0.5)
            assert log.read_text().endswith("Ctrl+C stops.\n")
            save_by_rename(mod / "textures/level02/b.png", lamp(1))
            eventually(lambda: "level02: b added: mods/m/textures/level02/b.png" in log.read_text())
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0 and "Traceback" not in log.read_text()
    assert "b" in manifest_in(out)["levels"]["level02"]["textures"]


def test_edits_to_a_copy_of_the_example_mod_are_followed(corpus, tmp_path):
    game = shutil.copytree(corpus / "example-game", tmp_path / "game", copy_function=shutil.copyfile)
    textures = game / "mods/foundry/textures"
    options = {"palette": corpus / "quake/gfx/palette.lmp", "fullbright": "224-255"}
    with watching(textures.parent, tmp_path / "out", **options) as caught_up:
        shutil.copyfile(textures / "strip light.png", textures / "rock001.png")
        assert caught_up().mission.textures["rock001"].frames[0].emissive.pixels == 1792


def test_game_data_may_arrive_later_and_its_damage_is_forgotten_when_unused(tmp_path):
    game = tmp_path / "game"
    mod = make_mod(game, "", {"wall.png": lamp(1)}, {"modpipe.toml": '[emissive]\nwall = "stock"'})
    with watching(mod, tmp_path / "out") as caught_up:
        write_game(game)
        assert "talay" in caught_up().levels
        write(game, {"Textures.gob": gob({"WALL.BM": bm()[:-2], "LAMP.BM": bm()})})
        assert "damaged-data" in [found.rule for found in caught_up().diagnostics]
        (mod / "textures/wall.png").unlink()
        assert "damaged-data" not in [found.rule for found in caught_up().diagnostics]


def test_a_file_that_was_locked_is_tried_again_without_an_event(tmp_path, monkeypatch):
    mod, stop = make_mod(tmp_path / "game", "", ["a.png"]), threading.Event()
    give_up = threading.Timer(20, stop.set)
    give_up.start()
    with closing(modpipe.watch(mod, tmp_path / "out", stop=stop)) as updates:
        with monkeypatch.context() as patch:
            patch.setattr("modpipe.images.info.read_stamped", locked_by_another_program)
            assert next(updates).manifest.mission.textures["a"].status == "broken"
        assert next(updates).manifest.mission.textures["a"].status == "replaced"
    give_up.cancel()


def test_an_untouched_file_does_not_look_changed(tmp_path):
    builder = Builder(make_mod(tmp_path / "game", "", ["a.png"]), None, {})
    builder.run()
    assert not any(disk.changed() for disk in builder.disks)
