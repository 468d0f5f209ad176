"""The manual says what the product does."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from modpipe.problems.diagnostics import RULES
from tests.support import ROOT, SAMPLES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "sample_mods")
    shutil.copytree(ROOT / "config", tmp_path / "config")
    return tmp_path


def shell(script, folder):
    python = shlex.quote(sys.executable)
    prelude = f'python() {{ {python} "$@"; }}; modpipe() {{ python -m modpipe "$@"; }}'
    done = subprocess.run(
        ["bash", "-ec", f"{prelude}\n{script}"], cwd=folder, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


needs_bash = pytest.mark.skipif(sys.platform == "win32" or not shutil.which("bash"), reason="needs bash")


@needs_bash
@pytest.mark.parametrize(
    "page", [page for page in PAGES[1:] if blocks(page, "sh")], ids=lambda page: page.stem
)
def test_the_commands_of_a_page_run(page, checkout):
    assert shell("".join(blocks(page, "sh")), checkout)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.stem
)
def test_the_python_of_a_page_runs(page, checkout, monkeypatch):
    monkeypatch.chdir(checkout)
    exec("".join(blocks(page, "python")), {})


@needs_bash
def test_the_readme_shows_real_output(checkout):
    sessions = [session for block in blocks(PAGES[0], "console") for session in block.split("$ ")[1:]]
    assert sessions
    for session in sessions:
        typed, _, shown = session.partition("\n")
        assert shell(typed.rpartition("&& ")[2], checkout).strip() == shown.strip()


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^.*pytest$", PAGES[0].read_text("utf-8"), re.MULTILINE)
    assert command in (ROOT / ".ci/run").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]


def test_the_readme_lists_every_page():
    paths = [page.relative_to(ROOT).as_posix() for page in PAGES[1:]]
    assert [path for path in paths if f"({path})" not in PAGES[0].read_text("utf-8")] == []


def test_every_rule_is_documented_and_raised_somewhere():
    assert (
        dict(
            re.findall(
                r"^\| `(.*?)` \| (\w+)",
                (ROOT / "docs/reference/problems.md").read_text("utf-8"),
                re.MULTILINE,
            )
        )
        == RULES
    )
    source = "".join(
        f.read_text("utf-8") for f in (ROOT / "modpipe").rglob("*.py") if f.name != "diagnostics.py"
    )
    assert [rule for rule in RULES if f'"{rule}"' not in source] == []
