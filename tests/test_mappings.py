"""The mapping file's syntax, through `resolve` and `check`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import modpipe
from modpipe.files.text import MAX_LINES, read_lines
from modpipe.games import descent
from modpipe.games.protocol import Game
from modpipe.project import mappings
from tests.support import make_mod, rules, run


def files(mod, level=None, **options):
    textures = modpipe.resolve(mod, level, **options).textures
    return {key: [frame.file.rpartition("/")[2] for frame in entry.frames] for key, entry in textures.items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end_gives_the_same_result(tmp_path, encoding, line_end):
    text = line_end.join(["[mission]", "", "metl002: pad für anflug", "ceil014: €uro"])
    mod = make_mod(tmp_path, text.encode(encoding), ["pad für anflug.png", "€uro.tga"])
    resolved = modpipe.resolve(mod)
    assert files(mod) == {"ceil014": ["€uro.tga"], "metl002": ["pad für anflug.png"]}
    assert (resolved.textures["ceil014"].line, resolved.diagnostics) == (4, [])


@given(
    st.text(st.characters(exclude_categories=["C"]), min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_unicode_name_survives(name, encoding):
    lines = ["; coding: cp1252", f"a: {name}"]
    assert read_lines("\n".join(lines).encode(encoding)) == lines


@pytest.mark.parametrize("content", ["[mission]\na: plate".encode("utf-16-le"), b"\x89PNG\0\0\x81\x8d"])
def test_a_file_that_is_no_text_is_an_error_and_nothing_is_guessed(tmp_path, content):
    resolved = modpipe.resolve(make_mod(tmp_path, content, ["plate.png"]))
    assert (rules(resolved.diagnostics), resolved.textures) == (["unreadable-mappings"], {})


@pytest.mark.parametrize("content", [b" " * (mappings.MAX_BYTES + 1), b"\n" * (MAX_LINES + 1)], ids="bl")
def test_an_oversized_file_is_refused(tmp_path, content):
    (found,) = modpipe.check(make_mod(tmp_path, content))
    assert found.rule == "unreadable-mappings" and "limit" in found.message


def test_blanks_case_and_comments_do_not_matter(tmp_path):
    text = "My mod\n; a: x\n[ MISSION ] ; all levels\n# b: x\n// c: x\n \tMETL002\t :  a ; b \xa0\n"
    mod = make_mod(tmp_path, text, ["a ; b.png"])
    assert files(mod) == {"metl002": ["a ; b.png"]}
    assert modpipe.check(mod) == []


def test_sections_merge_and_the_last_line_wins(tmp_path):
    mod = make_mod(tmp_path, "[level3]\na: one\nb: one\n[LEVEL03]\na: two", ["one.png", "two.png"])
    assert files(mod, 3) == {"a": ["two.png"], "b": ["one.png"]}
    assert [(found.rule, found.line) for found in modpipe.check(mod)] == [("duplicate", 5)]


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("[mission]\nmetl002:", "texture: file"),
        ("[mission]\ndoor01#3: gate#3", "door01: gate"),
        ("[mission]\nmetl002 = my plate", "metl002: my plate"),
        ("[mission]\nmetl002 = C:\\art\\x", "metl002: C:\\art\\x"),
        ("[mission]\nmetl002 plate", "texture: file"),
        ("[mission]\ntexture folder: art", "[settings]"),
        ("[settings]\ntexturefolder: art", "texture folder"),
        ("[mission]\n[level 3]\na: b", "[level3]"),
        ("[mission]\n[secret level 1]\na: b", "[slevel1]"),
        ("[mission]\n[levle3]\na: b", "[level3]"),
        ("[mission]\n[level3\na: b", "[level3]"),
        ("[mission]\n[level3] ice\na: b", "[level3]"),
        ("\n[misson]\na: b", "[mission]"),
        ("\nmetl002: plate", "[mission]"),
    ],
)
def test_a_line_that_does_nothing_gets_a_warning_with_the_fix(tmp_path, text, fix):
    resolved = modpipe.resolve(make_mod(tmp_path, text), 3)
    (found,) = resolved.diagnostics
    assert (found.severity, found.line, resolved.textures) == ("warning", 2, {})
    assert fix in found.hint


def test_lines_outside_the_known_sections_do_nothing(tmp_path):
    resolved = modpipe.resolve(make_mod(tmp_path, "a: b\n[notes]\nc: d\n[mission]"))
    assert (resolved.textures, rules(resolved.diagnostics)) == ({}, [])


def test_other_games_name_their_levels(tmp_path):
    mod = make_mod(tmp_path, "[MAP07]\na: one\n[level7]\nb: one", ["one.png", "map08/c.png"])
    assert list(files(mod, "Map07", game="doom")) == list(files(mod, 7, game="doom")) == ["a", "b"]
    assert list(files(mod, "map08", game="doom")) == ["c"]


def test_a_misnamed_mapping_file_is_pointed_out(tmp_path):
    (tmp_path / "texture-mappings.txt.txt").write_text("[mission]")
    assert rules(modpipe.check(tmp_path)) == ["misnamed-mappings"]


def test_names_print_as_typed_and_cannot_drive_the_terminal(tmp_path):
    mod = make_mod(tmp_path, "[mission]\n[red]: [bold]:smile:\nb: \x1b[2Jx")
    for arguments in ["resolve"], ["check"], ["check", "--format", "github"]:
        output = run(*arguments, mod, status=1).stdout
        assert "[bold]:smile:" in output and "\\x1b[2Jx" in output and "\x1b" not in output
    assert "[red]" in run("resolve", mod, status=1).stdout


def parse(text):
    return mappings.parse(text.split("\n"), "file", Game(descent.TRAITS))


@given(st.text(st.sampled_from("[]:=;#/\\% \t\nmisonlev013") | st.characters()))
def test_each_parsed_line_comes_from_the_line_it_names(text):
    lines = ["[mission]", *text.split("\n")]
    for line in parse("\n".join(lines)).lines:
        assert line.value and line.value in lines[line.number - 1]


WORDS = st.text("abcxyz019 .-", min_size=1, max_size=8).map(str.strip).filter(bool)
BLANKS = st.text(" \t", max_size=3)


@given(st.lists(st.tuples(st.integers(0, 3), WORDS, WORDS, BLANKS, st.booleans())))
def test_what_is_written_is_read_back(entries):
    text, expected = "", {}
    for level, name, value, blank, shout in entries:
        line = f"[{f'level{level}' if level else 'mission'}]\n{blank}{name}{blank}:"
        text += f"{line.upper() if shout else line}{blank}{value}{blank}\n\n"
        expected.setdefault(f"level{level:02}" if level else "mission", {})[name] = value
    sections = parse(text).sections
    assert {key: {n: line.value for n, line in lines.items()} for key, lines in sections.items()} == expected


def test_endless_junk_is_counted_rather_than_listed_and_the_rest_is_read(tmp_path):
    mod = make_mod(tmp_path, "[mission]\n" + "junk\n" * 5000 + "metl002: a plate", ["a plate.png"])
    summary, *listed = modpipe.check(mod)
    assert "5,000 lines" in summary.message and len(listed) == mappings.MAX_REPORTS
    assert files(mod) == {"metl002": ["a plate.png"]}
