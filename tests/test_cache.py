"""All commands share one cache."""

import os
import time

from PIL import Image

import modpipe
from tests import small_games
from tests.support import cache_entries, indexed, make_mod, picture


def large_lamp(tmp_path):
    art = {"lamp.png": indexed([240, 10] * 300 * 150, 300)}
    return make_mod(tmp_path, "", art, {"modpipe.toml": 'fullbright = "224-255"'})


def test_the_glow_that_one_command_found_serves_the_others(tmp_path, monkeypatch):
    mod = large_lamp(tmp_path)
    built = modpipe.build(mod, tmp_path / "out").mission.textures["lamp"].frames[0].emissive
    monkeypatch.delattr("modpipe.materials.material.find_glows")
    assert modpipe.pack(mod, tmp_path / "m.zip", emissive=True).written
    assert modpipe.export(mod, tmp_path / "art").images[0].emissive.pixels == built.pixels == 45_000
    assert modpipe.save_preview(mod, tmp_path / "site").diagnostics[-1:] == modpipe.check(mod)[-1:]
    assert modpipe.diff(mod, tmp_path / "m.zip").changes == []


def test_a_copy_of_a_mod_converts_nothing_again(tmp_path):
    packs = [
        modpipe.pack(make_mod(tmp_path / name, textures=["a.png"]), tmp_path / f"{name}.zip", format="dds")
        for name in "ab"
    ]
    assert [packed.converted for packed in packs] == [1, 0]


def test_the_longest_unused_entries_go_when_the_cache_is_full_or_they_are_old(tmp_path, monkeypatch):
    def pack(shade):
        mod = make_mod(tmp_path, textures={"a.png": picture((shade,) * 3, (16, 16))})
        return modpipe.pack(mod, tmp_path / "m.zip", format="tga").converted

    monkeypatch.setattr("modpipe.files.cache._PRUNE_EVERY_SECONDS", 0)
    monkeypatch.setattr("modpipe.files.cache.MAX_BYTES", 2000)  # room for two
    for shade in 1, 2, 3:
        assert pack(shade) == 1
        for entry in cache_entries():
            os.utime(entry, (entry.stat().st_mtime - 60,) * 2)
    assert len(cache_entries()) == 2 and pack(3) == 0
    for entry in cache_entries():
        os.utime(entry, (time.time() - 15 * 24 * 3600,) * 2)
    assert pack(4) == 1 and len(cache_entries()) == 1


def quake_with_a_repaint(folder):
    art = small_games.enlarged(small_games.shown(small_games.lamp(2)))
    (mod := folder / "mods/m/textures").mkdir(parents=True)
    art.save(mod / "lamp.png")
    small_games.quake(folder)
    time.sleep(0.05)  # a file that was saved just now proves nothing by its stamp
    return mod.parent


def test_the_game_is_not_decoded_again_for_a_later_command(tmp_path, monkeypatch):
    mod = quake_with_a_repaint(tmp_path / "game")
    first = modpipe.build(mod, tmp_path / "out")
    monkeypatch.delattr("modpipe.materials.material.StockMaterial.pictures")
    assert modpipe.build(mod, tmp_path / "again") == first


def test_an_edit_of_the_game_outdates_what_was_remembered_of_it(tmp_path):
    mod, level = quake_with_a_repaint(tmp_path / "game"), tmp_path / "game/id1/maps/start.bsp"
    for _ in range(3):
        assert modpipe.build(mod, tmp_path / "out").mission.textures["lamp"].frames[0].emissive
    level.write_bytes(
        level.read_bytes().replace(small_games.lamp(2).tobytes(), small_games.rock(2).tobytes())
    )
    assert not modpipe.build(mod, tmp_path / "out").mission.textures["lamp"].frames[0].emissive


def test_a_deep_check_looks_again_only_at_what_has_changed(tmp_path, monkeypatch):
    mod = quake_with_a_repaint(tmp_path)
    seamed = small_games.shown(small_games.rock(1))
    seamed.save(mod / "textures/wall.png")
    assert ("seam", "wall") not in [
        (problem.rule, problem.texture) for problem in modpipe.check(mod, deep=True)
    ]
    seamed.paste(Image.linear_gradient("L").resize(seamed.size))
    seamed.save(mod / "textures/wall.png")
    found = modpipe.check(mod, deep=True)
    assert ("seam", "wall") in [(problem.rule, problem.texture) for problem in found]
    monkeypatch.delattr("modpipe.images.read.decode")
    assert modpipe.check(mod, deep=True) == found
