"""An edit of the mapping file or the settings changes its own line and no other byte."""

import os
import re
import stat
import sys
import threading
import tomllib
from itertools import takewhile
from operator import eq

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modpipe.files.editing import edit_file
from modpipe.files.text import read_lines, read_text
from modpipe.games.descent import TRAITS
from modpipe.games.protocol import Game
from modpipe.problems.errors import BadData
from modpipe.project.mapping_document import MappingDocument
from modpipe.project.mappings import parse
from modpipe.project.settings import Threshold
from modpipe.project.settings_document import SettingsDocument

GAME = Game(TRAITS)
ENCODINGS = [
    (b"", "utf-8"),
    (b"\xef\xbb\xbf", "utf-8"),
    (b"\xff\xfe", "utf-16-le"),
    (b"\xfe\xff", "utf-16-be"),
    (b"", "cp1252"),
]
BLANKS = st.sampled_from(["", "", " ", "\t", "   "])
NAMES = ["rock", "metl002", "door"]
TEXTURE_LINE = st.builds(
    "{}{}{}:{}{}{}".format,
    BLANKS,
    st.sampled_from([*NAMES, "ROCK", "Metl002"]),
    BLANKS,
    BLANKS,
    st.sampled_from(["a", "Grün b", "%c", "C:\\art\\x", "rock"]),
    BLANKS,
)
OTHER_LINE = st.sampled_from(
    ["[mission]", " [MISSION] ; all", "[level3]", "[Level03]", "[level 4]", "[settings]", "", "  ", "\x1a"]
) | st.sampled_from(["; rock: old", "# ünï", "// x", "My mod", "rock = a", "texture folder: art"])
PLACES = st.tuples(st.sampled_from(["mission", "level03", "level04"]), st.sampled_from(NAMES))
VALUES = st.sampled_from(["new", "Très neuf", "a", "x/y; z"])


@st.composite
def files(draw, lines):
    """The bytes, and a function that splits such bytes into lines with their ends."""
    mark, encoding = draw(st.sampled_from(ENCODINGS))
    ends = st.sampled_from(draw(st.sampled_from([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n"]])))
    text = "".join(line + draw(ends) for line in ["# é", *draw(lines)])

    def split(data):
        assert data.startswith(mark)
        return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", data[len(mark) :].decode(encoding))

    return mark + (text if draw(st.booleans()) else text.rstrip("\r\n")).encode(encoding), split


MAPPING_FILES = files(st.lists(TEXTURE_LINE | OTHER_LINE, max_size=14))


def meaning(data):
    sections = parse(read_lines(data), "", GAME).sections
    return {(level, name): line.value for level, lines in sections.items() for name, line in lines.items()}


def edited(document, place, value):
    document.set(place, value)
    return document.to_bytes()


def shared(old, new):
    return len(list(takewhile(bool, map(eq, old, new))))


def difference(old, new):
    """The lines that went and those that came. A last line may have gained a line end."""
    if old and old[-1][-1] not in "\r\n" and old[-1] not in new:
        old = [
            *old[:-1],
            next((line for line in new[len(old) - 1 :] if line.rstrip("\r\n") == old[-1]), old[-1]),
        ]
    start = shared(old, new)
    end = shared(old[start:][::-1], new[start:][::-1])
    return old[start : len(old) - end], new[start : len(new) - end]


@given(MAPPING_FILES, PLACES, VALUES)
def test_setting_a_line_changes_or_adds_that_line_alone(file, place, value):
    data, split = file
    result, before = edited(MappingDocument(data, GAME), place, value), meaning(data)
    assert meaning(result) == {**before, place: value}
    went, came = difference(split(data), split(result))
    if before.get(place) == value:
        assert result == data
    elif place in before:
        (line,) = went
        assert came == [value.join(line.rsplit(before[place], 1))]
        assert edited(MappingDocument(result, GAME), place, before[place]) == data
    else:
        added = [line.strip() for line in came if line.strip()]
        assert went == [] and added in ([f"{place[1]}: {value}"], [f"[{place[0]}]", f"{place[1]}: {value}"])


@given(MAPPING_FILES, PLACES)
def test_removing_a_line_takes_those_that_it_overruled_and_nothing_else(file, place):
    data, split = file
    result = edited(MappingDocument(data, GAME), place, None)
    assert meaning(result) == {where: value for where, value in meaning(data).items() if where != place}
    gone = {
        line.number for line in parse(read_lines(data), "", GAME).lines if (line.section, line.name) == place
    }
    assert split(result) == [line for number, line in enumerate(split(data), 1) if number not in gone]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_new_line_joins_its_section_with_the_files_indent_and_line_end(end):
    text = "[mission]|  a: b||; ice|[level3]|c: d".replace("|", end)
    result = edited(MappingDocument(text.encode(), GAME), ("mission", "rock"), "x")
    assert result.decode() == "[mission]|  a: b|  rock: x||; ice|[level3]|c: d".replace("|", end)


@pytest.mark.parametrize("value", ["壁", "Ã©"])
def test_a_name_that_the_encoding_cannot_hold_is_refused(value):
    with pytest.raises(BadData, match="Windows-1252"):
        edited(MappingDocument("[mission]\nrock: grün\n".encode("cp1252"), GAME), ("mission", "rock"), value)


@pytest.mark.parametrize(
    ("name", "value"), [("a", "b\nc: d"), ("a:b", "c"), (";a", "b"), ("a", " b"), ("a", "")]
)
def test_a_line_that_would_be_read_otherwise_is_refused(name, value):
    with pytest.raises(BadData, match="cannot be written as a line"):
        MappingDocument(b"", GAME).set(("mission", name), value)


RULE_LINES = ['lava   =  "all"  # hot', "'misc0*' = {brightness=200}", '  "Door" = { entries = "1-3" }']
TOML_FILES = files(
    st.tuples(
        st.lists(st.sampled_from(["game='descent' # it", "", 'ignore = [\t"unused-file" ]']), unique=True),
        st.just([])
        | st.lists(st.sampled_from([*RULE_LINES, "", "# x"]), unique=True).map(["[ emissive ]"].__add__),
        st.sampled_from([[], ["", "# for players", "[pack]", "include = []"]]),
    ).map(lambda parts: [line for part in parts for line in part])
)
RULES = {"off": "off", None: None, Threshold(brightness=90): {"brightness": 90}}


@given(TOML_FILES, st.sampled_from(["lava", "misc0*", "Door", "+0new/a.b"]), st.sampled_from(list(RULES)))
def test_a_glow_rule_changes_its_own_line_alone(file, name, rule):
    data, split = file
    result = edited(SettingsDocument(data), name, rule)
    before, after = tomllib.loads(read_text(data)), tomllib.loads(read_text(result))
    rules = {**before.pop("emissive", {}), name: RULES[rule]}
    assert after.pop("emissive", {}) == {key: value for key, value in rules.items() if value}
    assert after == before
    went, came = difference(split(data), split(result))
    assert all(name in line for line in went)
    assert all(name in line or line.strip() in ("", "[emissive]") for line in came)
    assert (b"hot" in data.replace(b"\0", b"")) == (b"hot" in result.replace(b"\0", b"")) or not rule


@pytest.mark.parametrize("rule", ["off", Threshold(brightness=90), None])
@pytest.mark.parametrize("name", ["lava", "new"])
@pytest.mark.parametrize(
    "text",
    [
        'emissive = { lava = "all" }\n[pack]\n',
        'emissive.lava = "all"\ngame = "quake"\n',
        "[emissive]\nlava.brightness = 3\n",
        "[emissive.lava]\nbrightness = 3 # dim\n",
        '[emissive.lava]\nentries = "3"\n[pack]\n[emissive]\nx = "off"\n',
    ],
)
def test_rules_are_edited_however_toml_lets_them_be_written(text, name, rule):
    result = tomllib.loads(edited(SettingsDocument(text.encode()), name, rule).decode())
    rules = {**tomllib.loads(text)["emissive"], name: RULES[rule]}
    assert result.get("emissive", {}) == {key: value for key, value in rules.items() if value}


def test_a_save_during_an_edit_is_kept(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"old\n")

    def change(data):
        if data == b"old\n":
            path.write_bytes(b"new\n")
        return data + b"ours\n"

    edit_file(str(path), 100, change)
    assert path.read_bytes() == b"new\nours\n" and os.listdir(tmp_path) == ["file"]


def test_an_edit_waits_for_a_save_that_has_emptied_the_file(tmp_path, monkeypatch):
    path, waiting = tmp_path / "file", threading.Event()
    monkeypatch.setattr("modpipe.files.editing.EMPTY_SECONDS", 60)
    monkeypatch.setattr("modpipe.files.editing.time.sleep", lambda seconds: waiting.set())
    editing = threading.Thread(target=edit_file, args=(str(path), 100, lambda data: data + b"ours\n"))
    with open(path, "wb") as editor:
        editing.start()
        assert waiting.wait(30)
        editor.write(b"theirs\n")
    editing.join()
    assert path.read_bytes() == b"theirs\nours\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_an_edit_keeps_the_files_permissions(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"old")
    path.chmod(0o640)
    edit_file(str(path), 100, lambda data: b"new")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", 0o640)
