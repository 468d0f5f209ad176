"""`modpipe.toml`."""

import pytest

import modpipe
from tests.support import PALETTE, ROOT, make_mod, rules, run, write


@pytest.mark.parametrize("file", sorted((ROOT / "config").glob("*.toml")), ids=lambda file: file.stem)
def test_each_settings_file_works_as_copied(tmp_path, file):
    mod = make_mod(tmp_path, "", ["a.png"], {"modpipe.toml": file.read_bytes(), "palette.gpl": PALETTE})
    manifest = modpipe.build(mod, tmp_path / "out")
    assert manifest.game == file.stem.replace("own-palette", "descent")
    assert rules(manifest.diagnostics, "error") == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('fullbrite = "1"', ["fullbrite", "Did you mean fullbright?"]),
        ('game-dir = "x"', ["game-dir", "Did you mean game_dir?"]),
        ('game = "heretic"', ["game", "heretic", '"quake"']),
        ("fullbright = 224", ["fullbright", "quotes"]),
        ('fullbright = "224-256"', ["fullbright", "224-256"]),
        ('ignore = ["unused-files"]', ["unused-files", "Did you mean unused-file?"]),
        ('[emissive]\nlamp = "on"', ["emissive.lamp", '"all"']),
        ("[emissive]\nlamp = { brightness = 300 }", ["emissive.lamp", "255"]),
        ("[emissive]\nlamp = {}", ["emissive.lamp", "entries"]),
        ("[pack]\nexcludes = []", ["pack", "excludes"]),
        ('\ngame_dir = "C:\\Games"', ["line 2", "single quotes"]),
        ('game_dir = "nowhere"', ["game_dir", "does not exist"]),
        ("palette = '\\\\server\\share\\p.pal'", ["palette", "network"]),
        ("a = " + "[" * 5000, ["cannot be read"]),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_mistake_is_an_error_that_names_it(tmp_path, text, words):
    error = run("check", make_mod(tmp_path, files={"modpipe.toml": text}), status=2).stderr
    assert [word for word in ["modpipe.toml", *words] if word not in error] == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_rules_can_be_silenced_in_a_file_saved_by_notepad(tmp_path, encoding):
    mod = make_mod(tmp_path, "", ["old sketch.png"])
    run("check", mod, "--strict", status=1)
    write(mod, {"modpipe.toml": '# für später\r\nignore = ["unused-file"]\r\n'.encode(encoding)})
    assert modpipe.check(mod) == []


def test_options_beat_the_settings(tmp_path):
    mod = make_mod(tmp_path, files={"modpipe.toml": 'game = "doom"\nencoding = "colour"'})
    manifest = modpipe.build(mod, tmp_path / "out", game="quake", encoding="mask")
    assert (manifest.game, manifest.encoding) == ("quake", "mask")


def test_the_api_refuses_what_it_does_not_know(tmp_path):
    with pytest.raises(TypeError, match="gamedir"):
        modpipe.resolve(tmp_path, gamedir=".")
    with pytest.raises(modpipe.ModpipeError, match="heretic"):
        modpipe.resolve(tmp_path, game="heretic")
