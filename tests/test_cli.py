"""What the commands share, `check`'s formats, `init` and completion."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest

import modpipe
from modpipe.cli import COMMANDS
from tests.support import SAMPLES, command, make_mod, rules, run, snapshot, write

MISTAKES = SAMPLES / "mods/mistakes"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_in_its_help(name):
    assert f"modpipe {name} " in run(name, "--help").stdout.partition("Example")[2]


def test_every_public_name_can_be_imported():
    assert all(getattr(modpipe, name).__name__ == name for name in modpipe.__all__)


def test_resolve_imports_no_heavy_library():
    done = run(
        "resolve", SAMPLES / "mods/reactor", "--json", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"PIL", "numpy", "rich", "watchdog", "starlette", "uvicorn", "imageio", "rapidfuzz"}


def test_the_sample_of_mistakes_shows_each_kind():
    diagnostics = json.loads(run("check", MISTAKES, "--format", "json", status=1).stdout)["diagnostics"]
    assert all(found["file"].startswith("mods/mistakes/") and found["hint"] for found in diagnostics)
    assert {found["rule"] for found in diagnostics} == {
        *("missing-file", "unknown-texture", "ignored-line", "duplicate", "case-mismatch", "absolute-path"),
        *("frame-gap", "frame-size", "unknown-section", "shadowed-file", "lost-transparency", "broken-image"),
        *("unused-file", "wrong-extension", "wrong-shape"),
    }


@pytest.mark.parametrize("name", ["reactor", "minimal"])
def test_the_good_samples_pass_the_strictest_check(name):
    assert run("check", SAMPLES / "mods" / name, "--strict", "--deep").stdout == "No problems.\n"


def test_github_annotations_name_files_as_the_repository_does(tmp_path):
    make_mod(tmp_path / "game", "[mission]\na: 100%", ["x, y.png"])
    lines = run("check", "game/mods/m", "--format", "github", cwd=tmp_path, status=1).stdout.splitlines()
    assert lines[0].startswith(
        "::error file=game/mods/m/texture-mappings.txt,line=2,title=missing-file::There"
    )
    assert "100%25" in lines[0]
    assert lines[1].startswith("::warning file=game/mods/m/textures/x%2C y.png,title=unused-file::")


@pytest.mark.parametrize(
    ("file", "hint"),
    [
        ("level 3/x.png", "level03"),
        ("level3/x.png", "level03"),
        ("walls/x.png", "by its path"),
        ("ninechars_mtl.png", "side by side"),
    ],
)
def test_an_unused_file_comes_with_the_likely_cause(tmp_path, file, hint):
    (found,) = modpipe.check(make_mod(tmp_path, "", [file]))
    assert found.rule == "unused-file" and hint in found.hint


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
def test_a_console_that_is_not_utf_8(tmp_path, encoding):
    mod = make_mod(tmp_path, "[mission]\na: стена\nb: 壁", ["стена.png"])
    environment = {**os.environ, "PYTHONIOENCODING": encoding}
    assert "missing-file" in run("resolve", mod, status=1, env=environment).stdout
    assert "стена" in run("resolve", mod, "--json", status=1, env=environment).stdout


@pytest.mark.parametrize("arguments", [["resolve"], ["resolve", "--json"], ["check"]])
def test_a_closed_pipe_is_no_crash(tmp_path, arguments):
    mod = make_mod(tmp_path, "[mission]\n" + "".join(f"t{n}: x\n" for n in range(3000)))
    with subprocess.Popen(
        command(*arguments, mod), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_slips_on_the_command_line_are_met_with_help():
    assert "build" in run("biuld", status=2).stderr.partition("Did you mean")[2]
    assert "one texture" in run("explain", MISTAKES, status=2).stderr
    assert "mods/minimal" in run("resolve", SAMPLES).stdout.partition("Did you mean")[2]
    assert "..." not in run("--help").stdout.partition("Start a mod:")[2]
    assert "modpipe init mods/mine" in run("--help").stdout
    assert modpipe.check(MISTAKES / "texture-mappings.txt") == modpipe.check(MISTAKES)


def test_init_starts_a_mod_that_passes_its_check(tmp_path):
    run("init", tmp_path / "mods/new", "--game", "quake")
    assert (tmp_path / "mods/new/textures").is_dir()
    manifest = modpipe.build(tmp_path / "mods/new", tmp_path / "out")
    assert (manifest.game, manifest.diagnostics) == ("quake", [])


def test_init_lists_existing_textures_and_changes_no_result(tmp_path):
    names = [
        "Rock001.png",
        "door#0.png",
        "door#1.png",
        "level02/rock001.tga",
        "level02/door#1.png",
        "my plate.png",
    ]
    mod = write(tmp_path, {f"textures/{name}": None for name in names})

    def results():
        return [{k: e.frames for k, e in modpipe.resolve(mod, level).textures.items()} for level in (None, 2)]

    before = results()
    modpipe.init(mod)
    lines = (mod / "texture-mappings.txt").read_text().splitlines()
    assert {"rock001: Rock001", "door: door", "; TEXTURE: my plate"} <= set(lines)
    assert results() == before and rules(modpipe.check(mod), "error") == []


def test_init_overwrites_nothing(tmp_path):
    mod = write(tmp_path, {"Texture-Mappings.txt": "mine", "modpipe.toml": "", "textures/a.png": None})
    before = snapshot(mod)
    assert "Kept" in run("init", mod, "--game", "doom").stdout
    assert snapshot(mod) == before


def test_init_refuses_a_file_in_place_of_a_folder(tmp_path):
    write(tmp_path, {"a.png": None})
    assert "is a file, not a folder" in run("init", tmp_path / "a.png", status=2).stderr


def test_completion_offers_commands_and_options():
    assert "_MODPIPE_COMPLETE" in run("completion", "zsh").stdout
    asked = {"_MODPIPE_COMPLETE": "bash_complete", "COMP_WORDS": "modpipe build --pal", "COMP_CWORD": "2"}
    assert "--palette" in run(env={**os.environ, **asked}).stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_long_work_has_a_progress_bar_on_a_terminal(tmp_path):
    import pty

    mod = make_mod(tmp_path, "", [f"t{n}.png" for n in range(50)])
    slowed = (
        "import time, modpipe.images.info as c, modpipe.cli as cli; study = c.probe_and_hash; "
        "c.probe_and_hash = lambda path: time.sleep(0.06) or study(path); cli.main()"
    )
    screen, terminal = pty.openpty()
    arguments = [sys.executable, "-c", slowed, "build", mod, "-o", tmp_path / "out"]
    with subprocess.Popen(
        arguments, stderr=terminal, stdout=subprocess.DEVNULL, env={**os.environ, "TERM": "xterm"}
    ):
        os.close(terminal)
        shown = b""
        with open(screen, "rb", buffering=0) as stream, suppress(OSError):
            while chunk := stream.read(4096):
                shown += chunk
    assert b"Reading pictures" in shown and b"/50" in shown
