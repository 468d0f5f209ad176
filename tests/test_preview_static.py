"""What `preview --out` writes."""

import json
import shutil
import subprocess
import sys

import pytest
from PIL import Image

import modpipe
from tests.games import descent_files
from tests.support import SAMPLES, make_mod, picture, rules, run, snapshot, write

REACTOR = SAMPLES / "mods" / "reactor"


def data_in(out):
    return json.loads((out / "modpipe-preview" / "data.js").read_text("utf-8").partition("= ")[2][:-2])


def colours_in(out):
    def first(path):
        with Image.open(path) as image:
            return image.convert("RGB").getpixel((0, 0))

    return {first(path) for path in out.glob("modpipe-preview/art/*-full.png")}


def test_the_game_s_art_is_left_out_unless_asked_for_and_removed_again(tmp_path):
    game, out = tmp_path / "game", tmp_path / "site"
    descent_files.write(game, descent_files.d2_files())
    mod = make_mod(game)
    write(mod, {"d2leva-1.pog": descent_files.pog({2: descent_files.Image("x", 7)})})
    write(game, {"mods/m/textures/level02/lamp.png": picture((1, 2, 3))})
    write(game, {"textures/d2/rock001.png": picture((4, 5, 6))})

    modpipe.save_preview(mod, out, game_art=True)
    assert colours_in(out) > {(1, 2, 3), (4, 5, 6)}
    assert any(d["card"]["via"] == "pog" and d["after"] for d in data_in(out)["details"])
    modpipe.save_preview(mod, out)
    assert colours_in(out) == {(1, 2, 3)}
    assert len(list(out.glob("modpipe-preview/art/*"))) == 3


def test_the_same_mod_gives_the_same_files_wherever_it_lies(tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "copy")
    modpipe.save_preview(SAMPLES / "mods" / "minimal", tmp_path / "a", game_art=True)
    modpipe.save_preview(tmp_path / "copy" / "mods" / "minimal", tmp_path / "b", game_art=True)
    assert snapshot(tmp_path / "a") == snapshot(tmp_path / "b")


def test_no_path_of_the_author_s_and_no_untrusted_picture_is_written(tmp_path):
    private = write(tmp_path / "private", {"photo.png": picture((1, 2, 3))})
    (tmp_path / "game").mkdir()
    mod = make_mod(tmp_path / "work", f"[mission]\nwall: {private / 'photo'}", ["floor.png"])
    modpipe.save_preview(mod, tmp_path / "site", game_dir=tmp_path / "game")
    assert colours_in(tmp_path / "site") == {(90, 90, 90)}
    assert not any(tmp_path.name.encode() in data for data in snapshot(tmp_path / "site").values())
    origins = [card["origin"] for card in data_in(tmp_path / "site")["overview"]["mission"]]
    assert origins == ["\u2026/m/textures/floor.png", "\u2026/private/photo.png"]


def test_only_its_own_files_are_replaced_or_removed(tmp_path):
    mod, out = make_mod(tmp_path, textures=["a.png"]), tmp_path / "site"
    theirs = {"notes.txt": b"mine", "modpipe-preview/art/mine.png": b"mine"}
    modpipe.save_preview(mod, write(out, theirs))
    write(mod, {"textures/a.png": picture((1, 2, 3))})
    modpipe.save_preview(mod, out)
    modpipe.save_preview(mod, tmp_path / "clean")
    assert snapshot(out) == snapshot(tmp_path / "clean") | theirs

    write(out, {"index.html": "my home page"})
    assert "left alone" in run("preview", mod, "--out", out, status=2).stderr
    assert (out / "index.html").read_text() == "my home page"


def test_it_will_not_write_among_the_textures_or_below_a_file(tmp_path):
    mod = make_mod(tmp_path, textures=["a.png"])
    with pytest.raises(modpipe.ModpipeError, match="taken for textures"):
        modpipe.save_preview(mod, mod / "textures" / "site")
    with pytest.raises(modpipe.ModpipeError, match="Cannot write"):
        modpipe.save_preview(mod, mod / "texture-mappings.txt" / "site")


def test_damage_that_shows_only_on_decoding_is_reported_and_the_rest_is_written(tmp_path):
    damaged = bytearray(picture((1, 2, 3)))
    damaged[-20] ^= 0xFF
    mod = make_mod(tmp_path, textures={"bad.png": bytes(damaged), "good.png": None})
    saved = modpipe.save_preview(mod, tmp_path / "site")
    assert (rules(saved.diagnostics), colours_in(tmp_path / "site")) == (["broken-image"], {(90, 90, 90)})


def test_the_command_says_what_to_open_and_fails_on_a_mod_s_errors(tmp_path):
    done = run("preview", SAMPLES / "mods" / "mistakes", "--out", tmp_path, status=1)
    assert f"Wrote {tmp_path / 'index.html'}" in done.stdout
    assert "--out" in run("preview", REACTOR, "--game-art", status=2).stderr


def test_neither_saving_nor_the_help_imports_the_web_server(tmp_path):
    script = (
        "import sys, modpipe, modpipe.cli.preview; modpipe.save_preview(*sys.argv[1:]);"
        "print({'starlette', 'uvicorn'} & {*sys.modules})"
    )
    arguments = [sys.executable, "-c", script, make_mod(tmp_path), tmp_path / "site"]
    assert subprocess.check_output(arguments, text=True).strip() == "set()"
