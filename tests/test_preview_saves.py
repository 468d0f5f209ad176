"""Saves that leave a file empty, absent or half written for a moment, and those that are slow to build."""

import io
import os
import threading
import time

import pytest
from PIL import Image

from modpipe.builds import file_watcher
from modpipe.builds.builder import Builder
from modpipe.images.picture import Picture
from modpipe.images.write import encode
from modpipe.previews.render import draft_of_file
from tests.browsers import GREEN, RED, expect_colour
from tests.support import eventually, make_mod, picture, write
from tests.test_preview import serving
from tests.test_watch import watching

OLD = {
    "texture-mappings.txt": b"[mission]\nwall: stone\n",
    "textures/stone.png": picture((1, 2, 3)),
    "modpipe.toml": b'[emissive]\nwall = "all"\n',
}
NEW = {
    "texture-mappings.txt": b"[mission]\nwall: stone\nfloor: stone\n",
    "textures/stone.png": picture((3, 2, 1)),
    "modpipe.toml": b"[emissive]\nwall = { brightness = 2 }\nother = 'all'\n",
}


@pytest.fixture
def out(tmp_path_factory):
    """Not in the game's folder, where its making would set off a build just as a save begins."""
    return tmp_path_factory.mktemp("out")


def begin_save(path, how):
    if how == "truncate":
        path.write_bytes(b"")
    else:
        path.rename(path.with_name("backup~"))


@pytest.mark.parametrize("poll", [False, True])
@pytest.mark.parametrize("how", ["truncate", "rename"])
def test_no_build_is_made_of_the_gap_in_a_slow_save(tmp_path, monkeypatch, out, how, poll):
    monkeypatch.setattr(file_watcher, "_REFILL_SECONDS", 60)  # so that a busy machine cannot fail the test
    monkeypatch.setattr(file_watcher, "_POLLING", (0, 0))
    monkeypatch.setattr(file_watcher, "_TICK_SECONDS", 0.02)
    mod = make_mod(tmp_path, files=OLD)
    with watching(mod, out, poll=poll) as caught_up:
        for name, content in NEW.items():
            begin_save(mod / name, how)
            time.sleep(0.1)  # the editor's own slowness
            (mod / name).write_bytes(content)
            caught_up()
    walls = [update.manifest.mission.textures["wall"] for update in caught_up.updates]
    assert all(wall.status == "replaced" and wall.frames[0].emissive for wall in walls)


@pytest.mark.parametrize("how", ["truncate", "rename"])
def test_a_file_that_stays_empty_or_away_shows_as_such_until_it_is_back(tmp_path, how):
    mod = make_mod(tmp_path, files=OLD)
    with serving(mod) as site:
        begin_save(mod / "textures/stone.png", how)
        eventually(lambda: site.cards()["wall"]["status"] != "replaced")
        (mod / "textures/stone.png").write_bytes(NEW["textures/stone.png"])
        art = eventually(lambda: site.cards()["wall"].get("art"))
        assert site.image(art).getpixel((0, 0)) == (3, 2, 1, 255)


@pytest.mark.parametrize("poll", [False, True])
def test_no_build_is_made_of_an_image_that_is_written_bit_by_bit(tmp_path, monkeypatch, out, poll):
    monkeypatch.setattr(file_watcher, "_REFILL_SECONDS", 60)
    monkeypatch.setattr(file_watcher, "_LONGEST_SAVE", 60)
    monkeypatch.setattr(file_watcher, "_POLLING", (0, 0))
    monkeypatch.setattr(file_watcher, "_TICK_SECONDS", 0.02)
    mod, content = make_mod(tmp_path, files=OLD), NEW["textures/stone.png"]
    with watching(mod, out, poll=poll) as caught_up:
        with open(mod / "textures/stone.png", "wb", buffering=0) as file:
            for start in range(0, len(content), 30):
                file.write(content[start : start + 30])
                time.sleep(0.05)  # the editor's own slowness
        caught_up()
    assert {update.manifest.mission.textures["wall"].status for update in caught_up.updates} == {"replaced"}


@pytest.fixture
def hold_builds(monkeypatch):
    """Calling it makes builds wait, until what it returns is called."""
    free, run = threading.Event(), Builder.run
    free.set()
    monkeypatch.setattr(Builder, "run", lambda *args: free.wait(60) and run(*args))
    return lambda: free.clear() or free.set


@pytest.mark.parametrize("kind", ["png", "tga"])
def test_large_art_shows_as_saved_before_it_is_built(page, tmp_path, hold_builds, kind):
    name = f"textures/wall.{kind}"
    red, green = (encode(Picture.of(Image.new("RGB", (1100, 1100), one)), kind) for one in (RED, GREEN))
    mod = make_mod(tmp_path / "game", files={name: red})
    write(tmp_path, {"new": green})  # not in the game's folder, where it would start a build of its own
    with serving(mod) as site:
        page.goto(f"{site.url}#texture=wall")
        expect_colour(page, RED)
        old, release = site.cards()["wall"]["art"], hold_builds()
        os.replace(tmp_path / "new", mod / name)
        try:
            expect_colour(page, GREEN)
            assert site.cards()["wall"]["art"] == old
        finally:
            release()
        page.wait_for_selector(f".card img.loaded:not([src*='{old}'])")
        expect_colour(page, GREEN)


def test_the_draft_of_a_tall_tga_keeps_its_shape_and_its_way_up(tmp_path):
    art = Image.new("RGB", (500, 4000), RED)
    art.paste(GREEN, (0, 2000, 500, 4000))
    art.save(tmp_path / "wall.tga")
    draft = Image.open(io.BytesIO(draft_of_file(str(tmp_path / "wall.tga"))))
    assert (draft.size, draft.getpixel((5, 500)), draft.getpixel((5, 524))) == ((128, 1024), RED, GREEN)


def test_a_saved_link_out_of_the_mod_is_not_shown_before_it_is_built(tmp_path, hold_builds):
    large = encode(Picture.of(Image.new("RGB", (1100, 1100))), "png")
    mod = make_mod(tmp_path / "game", files={"textures/wall.png": large})
    (tmp_path / "link").symlink_to(write(tmp_path, {"private.png": large}) / "private.png")
    with serving(mod) as site:
        address, release = f"/api/saved?file={site.cards()['wall']['origin']}", hold_builds()
        os.replace(write(tmp_path, {"new": large}) / "new", mod / "textures/wall.png")
        try:
            eventually(lambda: site.get(address).status == 200)
            os.replace(tmp_path / "link", mod / "textures/wall.png")
            assert site.get(address).status == 404
        finally:
            release()
