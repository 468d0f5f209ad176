"""The manual says what the product does."""

import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module

import pytest

import modpipe
from modpipe.cli import COMMANDS
from modpipe.problems.diagnostics import RULES
from tests.support import ROOT, SAMPLES, make_mod

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").rglob("*.md"))


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL)


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


def each_page_with(language):
    return each_page([page for page in PAGES if blocks(page, language)])


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "sample_mods")
    return tmp_path


def bash(script):
    python = shlex.quote(sys.executable)
    return [
        "bash",
        "-ec",
        f'python() {{ {python} "$@"; }}; modpipe() {{ python -m modpipe "$@"; }}\n{script}',
    ]


def powershell(script):
    """With the `cp` that PowerShell has on Windows."""
    prelude = f"""
        $ErrorActionPreference = 'Stop'
        Set-Alias cp Copy-Item
        function modpipe {{ & '{sys.executable}' -m modpipe @args; if ($LASTEXITCODE) {{ exit 1 }} }}
    """
    return ["pwsh", "-NoProfile", "-NonInteractive", "-Command", f"{prelude}\n{script}"]


def run(command, folder):
    if not shutil.which(command[0]) or (command[0] == "bash" and sys.platform == "win32"):
        pytest.skip(f"needs {command[0]}")
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("shell", [bash, powershell])
@each_page_with("sh")
def test_the_commands_of_a_page_run(page, shell, checkout):
    assert run(shell("".join(blocks(page, "sh"))), checkout)


@each_page_with("python")
def test_the_python_of_a_page_runs(page, checkout, monkeypatch):
    monkeypatch.chdir(checkout)
    exec("".join(blocks(page, "python")), {})


@pytest.mark.parametrize(
    "settings",
    [
        pytest.param(text, id=page.stem)
        for page in PAGES
        for text in blocks(page, "toml")
        if "base =" not in text
    ],
)
def test_the_settings_of_a_page_are_accepted(settings, tmp_path):
    problems = modpipe.check(make_mod(tmp_path, files={"modpipe.toml": settings}))
    assert [problem for problem in problems if problem.severity == "error"] == []


def test_the_readme_shows_real_output(checkout):
    sessions = [session for block in blocks(README, "console") for session in block.split("$ ")[1:]]
    assert sessions
    for session in sessions:
        typed, _, shown = session.partition("\n")
        assert run(bash(typed.rpartition("&& ")[2]), checkout).strip() == shown.strip()


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^.*pytest$", text_of(README), re.MULTILINE)
    assert command in text_of(".ci/run")


@each_page([README, ROOT / "CHANGELOG.md", SAMPLES / "README.md", *PAGES])
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(linked), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]


def test_the_readme_lists_every_page():
    paths = [page.relative_to(ROOT).as_posix() for page in PAGES]
    assert [path for path in paths if f"({path})" not in text_of(README)] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_has_every_option_of_a_command_and_no_other(name):
    (row,) = re.findall(rf"^\| `{name} .*", text_of("docs/reference/commands.md"), re.MULTILINE)
    listed = set(re.findall(r"--[\w-]+", row.replace("-o ", "--out ")))
    shared = set(re.findall(r"--[\w-]+", text_of("docs/reference/settings.md")))
    parameters = import_module(f"modpipe.cli.{name}").command.params
    options = {option for one in parameters for option in one.opts if option.startswith("--")}
    assert listed - shared == options - shared


def test_the_reference_has_every_name_of_the_api():
    page = text_of("docs/reference/api.md")
    assert [name for name in modpipe.__all__ if not re.search(rf"[`.]{name}\b", page)] == []


def test_every_rule_is_documented_and_raised_somewhere():
    table = re.findall(r"^\| `(.*?)` \| (\w+)", text_of("docs/reference/problems.md"), re.MULTILINE)
    assert dict(table) == RULES
    source = "".join(text_of(f) for f in (ROOT / "modpipe").rglob("*.py"))
    assert [rule for rule in RULES if source.count(f'"{rule}"') < 2] == []  # one is in the table
