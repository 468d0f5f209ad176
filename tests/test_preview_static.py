"""What `preview --out` writes."""

import base64
import errno
import gzip
import json
import shutil
import subprocess
import sys

import pytest
from PIL import Image, ImageChops, ImageStat

import modpipe
from benchmarks.inputs import painted
from modpipe.files.writing import write_file
from tests.games import descent_files
from tests.support import SAMPLES, encoded, eventually, make_mod, picture, rules, run, snapshot, write

REACTOR = SAMPLES / "mods" / "reactor"


def data_in(out):
    return json.loads(text_in(out))


def text_in(out):
    packed = (out / "modpipe-preview" / "data.js").read_text("utf-8").split('"')[1]
    return gzip.decompress(base64.b64decode(packed)).decode()


def colours_in(out):
    def first(path):
        with Image.open(path) as image:
            return image.convert("RGB").getpixel((0, 0))

    return {first(path) for path in out.glob("modpipe-preview/art/*-full.webp")}


def test_the_game_s_art_is_left_out_unless_asked_for_and_removed_again(tmp_path):
    game, out = tmp_path / "game", tmp_path / "site"
    descent_files.write(game, descent_files.d2_files())
    mod = make_mod(game)
    write(mod, {"d2leva-1.pog": descent_files.pog({2: descent_files.Image("x", 7)})})
    write(game, {"mods/m/textures/level02/lamp.png": picture((1, 2, 3))})
    write(game, {"textures/d2/rock001.png": picture((4, 5, 6))})

    modpipe.save_preview(mod, out, game_art=True)
    assert colours_in(out) > {(1, 2, 3), (4, 5, 6)}
    assert any(
        d["card"]["via"] == "pog" and d["after"] for t in data_in(out)["textures"] for d in t["details"]
    )
    modpipe.save_preview(mod, out)
    assert colours_in(out) == {(1, 2, 3)}
    assert len(list(out.glob("modpipe-preview/art/*"))) == 2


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
    assert tmp_path.name not in text_in(tmp_path / "site")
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


@pytest.mark.parametrize(
    "lines",
    [
        "[mission]\nwall: {backslashes}\\art\\photo",
        "[mission]\nwall:\t{slashes}/art/photo",
        "[mission]\nwall: {doubled}//art\\photo",
        "[mission]\nwall: {capitals}/art/absent",
        "[mission]\nwall: ..\\secret name\\art\\photo",
        "[settings]\ntexture folder: {backslashes}\\art\n[mission]\nwall: %photo",
        "[settings]\ntexture folder: D:\\secret name\\art\\\n[mission]\nwall: %photo",
        "[mission]\nwall: C:\\Users\\secret name\\photo",
        '[mission]\nwall: "C:\\work\\secret name\\art\\photo"',
        "[mission]\nwall: \\\\secret-host\\share\\art\\photo",
        "[mission]\nw:/mnt/secret name/art/photo",
        "[mission]\nwall = /mnt/secret name/art/photo",
        "[level2]\nwall: ~/secret name/art/photo\nwall: floor",
    ],
)
def test_a_private_path_is_cut_however_it_is_typed(tmp_path, lines):
    path = write(tmp_path / "secret name", {"art/photo.png": None}).as_posix()
    spellings = {"slashes": path, "backslashes": path.replace("/", "\\"), "capitals": path.upper()}
    lines = lines.format(doubled=path[0] + path[1:].replace("/", "//"), **spellings)
    modpipe.save_preview(make_mod(tmp_path / "game", lines, ["floor.png"]), tmp_path / "site")
    text = text_in(tmp_path / "site").lower()
    assert "secret" not in text and tmp_path.name.lower() not in text
    assert "photo" in text or "absent" in text


def test_the_data_grows_with_the_lines_and_not_with_their_square(tmp_path):
    def size(levels):
        sections = ["mission", *(f"level{number + 1}" for number in range(levels))]
        lines = [f"[{section}]\n" + "".join(f"t{n}: art\n" for n in range(5)) for section in sections]
        mod = make_mod(tmp_path / str(levels), "".join(lines), ["art.png"])
        modpipe.save_preview(mod, tmp_path / "site")
        return len(text_in(tmp_path / "site"))

    assert size(80) < 4.2 * size(20)


def test_a_second_run_writes_only_what_has_changed_or_was_damaged(tmp_path):
    mod, out = make_mod(tmp_path, textures={"a.png": picture((1, 2, 3)), "b.png": None}), tmp_path / "site"

    def rewritten():
        old = {path: path.stat().st_ino for path in out.rglob("*.*")}
        modpipe.save_preview(mod, out)
        return sorted(p.name[-9:] for p in out.rglob("*.*") if old.get(p) != p.stat().st_ino)

    first = modpipe.save_preview(mod, out)
    clean = snapshot(out)
    assert not any(name.endswith(".webp") for name in rewritten())
    eventually(lambda: not rewritten())
    assert modpipe.save_preview(mod, out) == first
    for name in clean.keys() - {"index.html"}:
        (out / name).write_bytes(b"damaged")
        modpipe.save_preview(mod, out)
        assert snapshot(out) == clean
    write(mod, {"textures/a.png": picture((3, 2, 1))})
    assert rewritten().count("full.webp") == 1
    assert colours_in(out) == {(3, 2, 1), (90, 90, 90)}


@pytest.mark.parametrize("kind", ["png", "tga", "dds"])
def test_the_pictures_of_painted_art_are_smaller_than_it_and_look_like_it(tmp_path, kind):
    art = painted(512, 1)
    data = encoded(art, kind, **({"pixel_format": "DXT1"} if kind == "dds" else {}))
    modpipe.save_preview(make_mod(tmp_path, textures={f"wall.{kind}": data}), tmp_path / "site")
    assert sum(path.stat().st_size for path in tmp_path.glob("site/*/art/*")) < len(data)
    with Image.open(next(tmp_path.glob("site/*/art/*-full.webp"))) as saved:
        assert max(ImageStat.Stat(ImageChops.difference(saved, art)).mean) < 5


def test_the_files_of_an_earlier_version_are_removed(tmp_path):
    old = {"modpipe-preview/page.js": "", f"modpipe-preview/art/{'0' * 24}-0-bloom.png": None}
    modpipe.save_preview(make_mod(tmp_path), write(tmp_path / "site", old))
    assert not snapshot(tmp_path / "site").keys() & old.keys()


@pytest.mark.parametrize("room", [0, 3, 5, 7])
def test_a_full_disk_is_a_message_and_the_next_run_finishes_the_page(tmp_path, monkeypatch, room):
    mod = make_mod(tmp_path, textures={"a.png": picture((1, 2, 3)), "b.png": None})
    written = []

    def write_while_there_is_room(path, data):
        if len(written) >= room:
            raise OSError(errno.ENOSPC, "No space left on device")
        written.append(write_file(path, data))

    with monkeypatch.context() as patch, pytest.raises(modpipe.ModpipeError, match="Cannot write"):
        patch.setattr("modpipe.files.output_folder.write_file", write_while_there_is_room)
        modpipe.save_preview(mod, tmp_path / "site")
    modpipe.save_preview(mod, tmp_path / "site")
    modpipe.save_preview(mod, tmp_path / "clean")
    assert snapshot(tmp_path / "site") == snapshot(tmp_path / "clean")
