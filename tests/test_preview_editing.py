"""The edits that the page asks for, and who may ask."""

import io
import json
import os
import queue
import re
import stat
import sys
import webbrowser
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

import pytest
from PIL import Image

import modpipe
from tests.editing import MAPPINGS, Editor, editing, paint_program, sample_mod
from tests.games import doom_files, quake_files
from tests.support import PALETTE, eventually, make_mod, picture, rules, snapshot, write
from tests.test_preview import serving

RED = picture((200, 0, 0))
DROP = {"action": "drop", "texture": "metl002", "level": "mission"}


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("modpipe.files.editing.QUIET_SECONDS", 0)


@pytest.fixture
def mod(tmp_path):
    return sample_mod(tmp_path)


def lines(mod):
    return (mod / "texture-mappings.txt").read_bytes().decode()


def test_every_edit_is_undone_and_redone_to_the_byte(mod):
    states = [snapshot(mod)]
    with editing(mod) as editor:
        for action, texture, fields in [
            ("drop", "metl002", {"files": {"rust.png": RED}, "level": "level02"}),
            ("pick", "ceil020", {"file": "rust.png"}),
            ("paint", "misc11", {"scale": 2}),
            ("glow", "ceil020", {"rule": {"brightness": 120}}),
            ("glow", "ceil020", {"rule": "all"}),
            ("stock", "metl031", {}),
        ]:
            editor.do(action, texture, **fields)
            assert snapshot(mod) != states[-1]
            states.append(snapshot(mod))
        assert lines(mod) == (
            "; mine\r\n[Mission]\r\nceil020: rust\r\nmisc11: misc11 painted\r\n"
            "\r\n[level02]\r\nmetl002: rust\r\n"
        )
        assert (mod / "modpipe.toml").read_text() == '[emissive]\nceil020 = "all"\n'
        assert "textures/old.png" in states[-1] and rules(modpipe.check(mod), "error") == []
        for state in reversed(states[:-1]):
            editor.do("undo")
            assert snapshot(mod) == state
        assert "nothing to undo" in editor.do("undo", status=422)
        for state in states[1:]:
            editor.do("redo")
            assert snapshot(mod) == state


def test_undo_keeps_what_was_typed_or_painted_since(mod):
    with editing(mod) as editor:
        editor.do("drop", "metl002", files={"rust.png": RED})
        write(mod, {"textures/rust.png": picture((1, 2, 3))})
        assert "rust.png is kept" in editor.do("undo")
        assert lines(mod) == MAPPINGS
        editor.do("redo")
        write(mod, {"texture-mappings.txt": lines(mod) + "ceil020: rust\r\n"})
        editor.do("undo")
        assert lines(mod) == MAPPINGS + "ceil020: rust\r\n"
        write(mod, {"texture-mappings.txt": (typed := MAPPINGS + "metl002: old\r\n")})
        assert "has been changed since" in editor.do("redo", status=422)
        assert lines(mod) == typed and (mod / "textures/rust.png").read_bytes() == picture((1, 2, 3))


def test_any_of_the_mods_images_can_be_picked(tmp_path):
    files = ["a b.tga", "lava#0.png", "lava#1.png", "lava#0_mtl.png", "level02/c d.png", "walls/e.png"]
    mod = make_mod(
        write(tmp_path, {"mods/art/f.png": None}),
        "[settings]\ntexture folder: mods/art\n[mission]\nlava: x\n",
        files,
    )
    with editing(mod) as editor:
        names = [file["name"] for file in json.loads(editor.site.get(f"{editor.path}api/files").body)]
        assert names == ["%f.png", "a b.tga", "lava#0.png", "level02/c d.png", "walls/e.png"]
        for name, value in zip(names, ["%f", "a b", "lava", "level02/c d", "walls/e"], strict=True):
            assert editor.site.get(f"{editor.path}api/thumbnail?name={quote(name)}").status == 200
            editor.do("pick", "lava", file=name)
            assert lines(mod).rstrip().endswith(value)
    assert len(snapshot(mod / "textures")) == len(files)


def test_a_check_or_a_wrong_file_writes_nothing(mod):
    before = snapshot(mod)
    with editing(mod) as editor:
        editor.do("drop", "metl002", files={"a.png": RED}, only_check=True)
        assert "a JPEG picture" in editor.do("drop", "metl002", files={"a.jpg": b"\xff\xd8\xff"}, status=422)
        assert "no texture" in editor.do("drop", "x\n[level1]", files={"a.png": RED}, status=422)
        assert "no longer has" in editor.do("pick", "metl002", file="../../../descent.pig", status=422)
    assert snapshot(mod) == before


@pytest.mark.parametrize(
    "name", ["../../x.png", "..\\..\\x.png", "/x.png", "C:x.png", "x\n[level1].png", "x.exe", "con.png"]
)
def test_an_uploads_name_stays_a_name_in_the_textures_folder(tmp_path, mod, name):
    before = snapshot(tmp_path)
    with editing(mod) as editor:
        editor.do("drop", "metl002", files={name: RED})
    (added,) = snapshot(tmp_path).keys() - before.keys()
    assert re.fullmatch(r"mods/m/textures/(?!con\.)[^/\\:\n]+\.png", added)
    assert modpipe.resolve(mod).textures["metl002"].frames[0].file == added


def test_back_to_stock_says_what_still_applies(tmp_path):
    mappings = "[mission]\nmetl002: old\nMETL002: old\n[level2]\nmetl002: old\n[level3]\nmetl002: old\n"
    mod = sample_mod(tmp_path, mappings, ["old.png", "metl002.png"])
    with editing(mod) as editor:
        assert "mission's line `METL002: old` still applies" in editor.do("stock", "metl002", "level02")
        said = editor.do("stock", "metl002", "level02")
        assert "textures/metl002.png still applies" in said and "still replaced in level03" in said
        assert "textures/metl002.png still applies" in editor.do("stock", "metl002", status=422)
    assert lines(mod) == "[mission]\n[level2]\n[level3]\nmetl002: old\n" and len(snapshot(mod)) == 3


def test_a_bases_picture_is_painted_as_a_copy_and_never_put_back_to_stock(tmp_path):
    base = write(tmp_path / "mods/hd", {"textures/metl002.png": picture((1, 2, 3))})
    mod, before = sample_mod(tmp_path, files={"modpipe.toml": b'base = ["../hd"]'}), snapshot(base)
    with editing(mod) as editor:
        assert "comes from the base hd" in editor.do("stock", "metl002", status=422)
        editor.do("paint", "metl002")
    assert modpipe.resolve(mod).textures["metl002"].frames[0].file.startswith("mods/m/")
    assert snapshot(base) == before


def test_a_wall_is_replaced_without_the_flat_of_its_name(tmp_path):
    mod = make_mod(write(tmp_path, {"doom2.wad": doom_files.iwad()}), "[mission]\n")
    with editing(mod) as editor:
        editor.do("drop", "step1", files={"a.png": RED})
    assert list(modpipe.resolve(mod).textures) == ["step1"]


def test_a_glow_rule_for_a_name_with_a_star_holds_for_no_other(tmp_path):
    pak = {
        "gfx/palette.lmp": PALETTE,
        "maps/e1m1.bsp": quake_files.bsp([*map(quake_files.miptex, ["*lava", "xlava"])]),
    }
    write(tmp_path, {"id1/pak0.pak": quake_files.pak(pak)})
    mod = make_mod(tmp_path, "[mission]\n*lava: a\nxlava: a\n", ["a.png"])
    with editing(mod) as editor:
        editor.do("glow", "*lava", rule="all")
    textures = modpipe.build(mod, tmp_path / "out").mission.textures
    assert textures["*lava"].frames[0].emissive.method == "rule" and not textures["xlava"].frames[0].emissive


def test_paint_makes_a_file_at_the_chosen_scale_and_then_opens_that_one(tmp_path, mod):
    program, opened = paint_program(tmp_path)
    file = mod / "textures/metl002 painted.png"
    with editing(mod, editor=program) as editor:
        stock = editor.site.api("detail", level="level02", texture="metl002")["before"][0]
        for scale in 4, 2:
            editor.do("paint", "metl002", "level02", scale=scale)
            eventually(lambda: opened.exists() and opened.read_text("utf-8") == os.path.realpath(file))
            opened.unlink()
            with Image.open(io.BytesIO(file.read_bytes())) as image:
                assert (image.mode, image.size) == ("RGB", (4 * stock["width"], 4 * stock["height"]))
    assert lines(mod) == MAPPINGS + "\r\n[level02]\r\nmetl002: metl002 painted\r\n"


def test_art_that_other_mods_share_is_copied_before_it_is_painted(tmp_path):
    program, opened = paint_program(write(tmp_path, {"mods/common/tiles.png": RED}))
    mod = sample_mod(tmp_path, "[mission]\nmetl002: mods/common/tiles\n")
    with editing(mod, editor=program) as editor:
        editor.do("paint", "metl002")
    copy = mod / "textures/tiles.png"
    eventually(lambda: opened.exists() and opened.read_text("utf-8") == os.path.realpath(copy))
    assert copy.read_bytes() == RED


def test_only_an_image_is_opened_and_never_with_a_program_in_the_mod(tmp_path, monkeypatch):
    mod = sample_mod(tmp_path, MAPPINGS + "metl002: bad\r\n", {"old.png": RED, "bad.png": "[Desktop Entry]"})
    program, opened = paint_program(mod)
    monkeypatch.setenv("PATH", str(mod))
    with editing(mod, editor=Path(program).stem) as editor:
        assert "damaged or no picture" in editor.do("paint", "metl002")
        assert "paint was not found" in editor.do("paint", "metl031")
    assert not opened.exists()


@pytest.mark.parametrize("link", ["modpipe.toml", "texture-mappings.txt", "textures"])
def test_no_edit_follows_a_link_out_of_the_mod(tmp_path, link):
    mod = sample_mod(tmp_path, files={"modpipe.toml": "# shared\n"})
    (mod / link).rename(tmp_path / "mods" / link)
    (mod / link).symlink_to(tmp_path / "mods" / link)
    before = snapshot(tmp_path)
    with editing(mod) as editor:
        if link == "modpipe.toml":
            assert "out of the mod" in editor.do("glow", "metl031", rule="all", status=422)
        else:
            assert "out of the mod" in editor.do("drop", "metl002", files={"a.png": RED}, status=422)
    assert snapshot(tmp_path) == before


def test_a_write_needs_the_secret_and_the_origin_and_has_a_limit(mod, monkeypatch):
    before, files = snapshot(mod), {"a.png": RED}
    with editing(mod) as editor:
        for path in "/", f"/edit-{'0' * 32}/", f"{editor.path[:-2]}/":
            assert editor.post(DROP, files, path)[0] == 403
            assert editor.site.get(f"{path}api/files").status == 403
        for origin in None, "null", "http://127.0.0.1:1", "http://other.invalid":
            assert editor.post(DROP, files, Origin=origin)[0] == 403
        assert editor.post(DROP, files, Host="other.invalid", Origin="http://other.invalid")[0] == 400
        for garbled in (
            {},
            {**DROP, "files": [{"name": "a", "size": 9}]},
            {**DROP, "action": "paint", "scale": 999},
        ):
            assert editor.post(garbled)[0] == 400
        monkeypatch.setattr("modpipe.previews.editing.routes.MAX_UPLOAD", 100)
        assert editor.post(DROP, files)[0] == 413
        for path in "/", "/main.js", "/api/overview", f"/edit-{'0' * 32}/", "/edit-0/api/overview/":
            response = editor.site.get(path)
            assert editor.path[6:-1] not in f"{response.headers}{response.body}"
    assert snapshot(mod) == before


def test_read_only_has_no_way_to_write(mod):
    urls = queue.Queue()
    with serving(mod, read_only=True, ready_to_edit=urls.put) as site:
        assert Editor(site, site.url).post(DROP, {"a.png": RED})[0] == 405 and urls.empty()


@pytest.mark.skipif(sys.platform != "linux", reason="only there can others read a command line")
def test_the_browser_gets_the_secret_through_a_private_file(tmp_path, mod, monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    monkeypatch.setenv("HOME", str(tmp_path))
    with editing(mod, open_browser=True) as editor:
        argument = opened.get(timeout=30)
        assert editor.path not in argument
        launcher = Path(url2pathname(urlsplit(argument).path))
        assert stat.S_IMODE(launcher.stat().st_mode) == 0o600 and editor.url in launcher.read_text()
        assert editor.site.get(editor.path).status == 200 and not launcher.exists()


def test_a_base_mod_is_copied_from_and_named_but_never_changed(tmp_path):
    base = {"texture-mappings.txt": "[mission]\nmetl002: my tiles\n", "textures/my tiles.png": RED}
    before = snapshot(write(tmp_path / "mods/base", base))
    mod = sample_mod(tmp_path, files={"modpipe.toml": 'base = ["../base"]'})
    with editing(mod) as editor:
        editor.do("paint", "metl002")
        assert (mod / "textures/my tiles.png").read_bytes() == RED
        assert "It comes from the base base" in editor.do("stock", "metl002")
    assert snapshot(tmp_path / "mods/base") == before and lines(mod) == MAPPINGS
