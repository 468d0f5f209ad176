"""Saves that leave a file empty or absent for a moment, as many editors' do."""

import time

import pytest

from modpipe.builds import file_watcher
from tests.support import eventually, make_mod, picture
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


def begin_save(path, how):
    if how == "truncate":
        path.write_bytes(b"")
    else:
        path.rename(path.with_name("backup~"))


@pytest.mark.parametrize("poll", [False, True])
@pytest.mark.parametrize("how", ["truncate", "rename"])
def test_no_build_is_made_of_the_gap_in_a_slow_save(tmp_path, monkeypatch, how, poll):
    monkeypatch.setattr(file_watcher, "_REFILL_SECONDS", 60)  # so that a busy machine cannot fail the test
    monkeypatch.setattr(file_watcher, "_POLLING", (0, 0))
    monkeypatch.setattr(file_watcher, "_TICK_SECONDS", 0.02)
    mod = make_mod(tmp_path, files=OLD)
    with watching(mod, tmp_path / "out", poll=poll) as caught_up:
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
