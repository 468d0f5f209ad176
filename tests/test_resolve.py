"""Precedence and lookup, without game data."""

import json
import os
import tempfile
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import modpipe
from tests.support import make_mod, picture, rules, run, write


def entry(mod, key="a", level=None, **options):
    return modpipe.resolve(mod, level, **options).textures[key]


def files(mod, key="a", level=None, **options):
    return [frame.file.removeprefix("mods/m/textures/") for frame in entry(mod, key, level, **options).frames]


def case_matters(folder):
    (folder / "probe").touch()
    return not (folder / "PROBE").exists()


def test_json_follows_the_contract(tmp_path):
    mod = make_mod(
        tmp_path, "[mission]\nMETL002: plate\n[level3]\nmetl002: mods/common/ice/frost", ["plate.png"]
    )
    write(tmp_path, {"mods/common/ice/frost.png": None})
    assert json.loads(run("resolve", mod, "--level", "3", "--json").stdout) == {
        "level": "level03",
        "textures": {
            "metl002": {
                "status": "replaced",
                "via": "level",
                "line": 4,
                "frames": [{"file": "mods/common/ice/frost.png"}],
            }
        },
        "overrides": {"metl002": ["line 2"]},
        "diagnostics": [],
    }


def test_the_table_says_what_won_and_what_it_overrides(tmp_path):
    mod = make_mod(tmp_path, "[mission]\na: one\n[level3]\na: two", ["one.png", "two#0.png", "two#1.png"])
    row = run("resolve", "--level", "3", cwd=mod).stdout.splitlines()[1]
    assert row.split() == ["a", "mods/m/textures/two#0.png", "2", "level", "line", "4", "line", "2"]


@pytest.mark.parametrize(
    ("typed", "level"), [(3, "level03"), ("LEVEL03", "level03"), ("s1", "slevel01"), ("slevel1", "slevel01")]
)
def test_levels_may_be_typed_in_several_ways(tmp_path, typed, level):
    assert modpipe.resolve(make_mod(tmp_path), typed).level == level


def test_what_cannot_run_exits_with_2(tmp_path):
    assert "no level ice" in run("resolve", make_mod(tmp_path), "--level", "ice", status=2).stderr
    assert "does not exist" in run("resolve", tmp_path / "nowhere", status=2).stderr


def test_sources_rank_from_level_line_down_to_same_named_file(tmp_path):
    lines = ["[mission]\na: my one\n", "[level1]\na: my two\n"]
    mod = make_mod(tmp_path, "".join(lines), ["my one.png", "my two.png", "a.png", "level01/a.png"])
    assert entry(mod, level=1).via == "level"
    write(mod, {"texture-mappings.txt": lines[0]})
    assert entry(mod, level=1).via == "mission"
    write(mod, {"texture-mappings.txt": ""})
    assert (entry(mod, level=1).via, entry(mod, level=2).via) == ("level-file", "file")


def test_an_earlier_folder_beats_a_better_format(tmp_path):
    mod = make_mod(tmp_path, "[mission]\na: plate", ["plate.dds", "level03/plate.tga"])
    assert (files(mod, level=3), files(mod, level=2)) == (["level03/plate.tga"], ["plate.dds"])
    won, lost = modpipe.explain(mod, "a", 3).steps[0].candidates
    assert (won.outcome, lost.outcome, lost.file) == ("won", "lost", "mods/m/textures/plate.dds")
    assert "earlier folder" in lost.reason
    assert modpipe.check(mod) == []


def test_in_one_folder_dds_beats_png_beats_tga(tmp_path):
    mod = make_mod(tmp_path, "[mission]\na: x\nb: y", ["x.tga", "x.png", "x.dds", "y.tga", "y.png"])
    assert (files(mod), files(mod, "b")) == (["x.dds"], ["y.png"])
    assert [found.file[-5:] for found in modpipe.check(mod)] == ["x.png", "x.tga", "y.tga"]


def test_letter_case_is_ignored_in_every_part_of_a_path(tmp_path):
    mod = make_mod(tmp_path, "[mission]\nA: mods\\Shared\\Ice\\Frozen Plate")
    write(tmp_path, {"mods/shared/ice/frozen plate.PNG": None})
    assert files(mod) == ["mods/shared/ice/frozen plate.PNG"]
    assert set(rules(modpipe.check(mod))) == {"case-mismatch"}


def test_folders_and_the_mapping_file_are_found_in_any_case(tmp_path):
    write(
        tmp_path,
        {"Texture-Mappings.TXT": "[mission]\na: x", "Textures/x.png": None, "Textures/Level02/x.png": None},
    )
    assert files(tmp_path, level=2) == ["Textures/Level02/x.png"]
    assert rules(modpipe.check(tmp_path)) == ["case-mismatch"] * 3


def test_the_exact_spelling_wins(tmp_path):
    if not case_matters(tmp_path):
        pytest.skip("this disk ignores letter case")
    mod = make_mod(tmp_path, "[mission]\na: Plate\nb: plate", ["PLATE.png", "Plate.png", "plate.png"])
    assert (files(mod), files(mod, "b")) == (["Plate.png"], ["plate.png"])


def test_composed_and_decomposed_accents_match(tmp_path):
    mod = make_mod(tmp_path, "[mission]\na: tür", [unicodedata.normalize("NFD", "tür.png")])
    assert (entry(mod).status, modpipe.check(mod)) == ("replaced", [])


def test_percent_looks_only_in_the_texture_folder(tmp_path):
    mod = make_mod(
        tmp_path, "[mission]\na: %x\nb: %y\nc: %sub/z\n[settings]\ntexture folder: mods\\art\\", ["y.png"]
    )
    write(tmp_path, {"mods/art/x.png": None, "mods/art/sub/z.png": None})
    assert (files(mod), entry(mod, "b").status, files(mod, "c")) == (
        ["mods/art/x.png"],
        "missing",
        ["mods/art/sub/z.png"],
    )


def test_the_game_folder_comes_from_the_option_then_the_settings_then_the_place(tmp_path):
    write(tmp_path, {"one/art/x.png": None, "two/art/x.dds": None, "art/x.tga": None})
    mod = make_mod(tmp_path, "[mission]\na: art/x")
    assert files(mod) == ["art/x.tga"]
    write(mod, {"modpipe.toml": "game_dir = '..\\..\\two'"})
    assert files(mod) == ["art/x.dds"]
    assert files(mod, game_dir=tmp_path / "one") == ["art/x.png"]


def test_an_absolute_path_works_with_a_warning(tmp_path):
    outside = write(tmp_path / "elsewhere", {"x.png": None})
    mod = make_mod(tmp_path / "game", f"[mission]\na: {outside / 'x'}")
    assert files(mod) == [(outside / "x.png").as_posix()]
    assert rules(modpipe.check(mod)) == ["absolute-path", "untrusted-path"]
    assert rules(modpipe.check(mod, allow=[outside])) == ["absolute-path"]


def test_a_network_path_is_not_touched(tmp_path):
    # On POSIX, //tmp is /tmp: so a file that resolves when allowed shows that it was not looked at before.
    share = "/" + write(tmp_path / "share", {"x.png": None}).as_posix().removeprefix(tmp_path.drive)
    mod = make_mod(tmp_path / "game", f"[mission]\na: {share}/x")
    assert entry(mod).status == "missing"
    assert "untrusted-path" in rules(modpipe.check(mod))
    if os.name == "posix":
        assert entry(mod, allow=[share]).status == "replaced"


@pytest.mark.parametrize(
    ("value", "hint"),
    [
        ("plate v1.2.png", "Leave out the extension"),
        ('"plate v1.2"', "Leave out the quotes"),
        ("plate v1.2 ; new", "A comment"),
        ("plaet v1.2", "Did you mean plate v1.2?"),
        ("photo", "photo.jpg is there"),
        ("%plate v1.2", "texture folder"),
        ("nowhere/plate", "nowhere/ was not found"),
        ("mods/m/textures/", "ends at a folder"),
        ("..", "ends at a folder"),
        ("*water1", "Windows allows no *"),
    ],
)
def test_a_missing_file_comes_with_the_likely_cause(tmp_path, value, hint):
    textures = {"plate v1.2.png": None, "photo.jpg": b""}
    mod = make_mod(tmp_path, f"[mission]\na: {value}\nb: plate v1.2", textures)
    (found,) = [found for found in modpipe.check(mod) if not found.file.endswith(".jpg")]
    assert (found.rule, found.line, entry(mod, "b").status) == ("missing-file", 2, "replaced")
    assert hint in found.hint


def test_a_missing_level_file_does_not_fall_back(tmp_path):
    mod = make_mod(tmp_path, "[mission]\na: one\n[level2]\na: gone", ["one.png"])
    assert (entry(mod, level=2).status, files(mod, level=2)) == ("missing", [])
    run("resolve", mod, "--level", "2", status=1)
    run("resolve", mod, "--level", "1")


def test_frames_sort_by_number_and_a_level_can_swap_one(tmp_path):
    mod = make_mod(
        tmp_path, "[mission]\na: x", [*(f"x#{n}.png" for n in range(11)), "level01/x#10.tga", "x.png"]
    )
    assert files(mod, level=1) == [*(f"x#{n}.png" for n in range(10)), "level01/x#10.tga"]
    assert [(found.rule, found.file[-5:]) for found in modpipe.check(mod)] == [("shadowed-file", "x.png")]


def test_the_first_folder_decides_between_still_and_animated(tmp_path):
    mod = make_mod(tmp_path, "[mission]\na: x", ["x#0.png", "x#1.png", "level01/x.png"])
    assert files(mod, level=1) == ["level01/x.png"]


@pytest.mark.parametrize("numbers", [(0, 2), (1, 2), (0, 999999)])
def test_a_gap_makes_an_animation_incomplete(tmp_path, numbers):
    mod = make_mod(tmp_path, "[mission]\na: x\n[level1]\n[level2]", [f"x#{n}.png" for n in numbers])
    assert (entry(mod).status, rules(modpipe.check(mod))) == ("incomplete", ["frame-gap"])


def test_a_film_strip_supplies_all_frames_unless_frame_1_lies_beside_it(tmp_path):
    tall = picture(size=(4, 12))
    mod = make_mod(tmp_path, "[mission]\na: x", {"level01/x#0.png": tall, "x#0.png": tall, "x#1.png": tall})
    assert [frame.rect for frame in entry(mod, level=1).frames] == [(0, 0, 4, 4), (0, 4, 4, 4), (0, 8, 4, 4)]
    assert [frame.rect for frame in entry(mod).frames] == [None, None]


def test_without_game_data_a_file_replaces_by_name_only_if_it_could_be_a_texture(tmp_path):
    names = ["ROCK001.png", "door#0.png", "door#1.png", "used.png", "by path.png", "a b.png", "ninechars.png"]
    mod = make_mod(
        tmp_path, "[level9]\nx: used\ny: mods/m/textures/path", [*names, "path.png", "lost_mtl.png"]
    )
    assert list(modpipe.resolve(mod).textures) == ["door", "rock001"]
    assert "ninechars" in modpipe.resolve(mod, game="quake").textures


def test_an_exported_name_replaces_the_image_it_came_from(tmp_path):
    mod = make_mod(tmp_path, "", ["#water1.png", "%63on.png", "VILE^1.png", "{fence.png"])
    assert list(modpipe.resolve(mod, game="quake").textures) == ["*water1", "con", "vile\\1", "{fence"]


def test_explain_lists_every_line_in_order(tmp_path):
    text = "[mission]\na: old\na: one\n[level1]\na: two\n[level2]\na: one"
    mod = make_mod(tmp_path, text, ["one.png", "two.png", "two.tga", "a.png"])
    steps = json.loads(run("explain", mod, "A", "--level", "1", "--json").stdout)["steps"]
    assert [(step.get("line"), step["outcome"]) for step in steps] == [
        (5, "won"),
        (3, "lost"),
        (2, "lost"),
        (None, "lost"),
        (7, "other-level"),
    ]
    assert "png beats tga" in run("explain", "a", "--level", "1", cwd=mod).stdout


def test_links_that_loop_or_dangle_are_passed_over(tmp_path):
    mod = make_mod(tmp_path, "[mission]\na: x\nb: loop", ["x.png"])
    (mod / "textures/loop.png").symlink_to("loop.png")
    (mod / "textures/level01").symlink_to(".")
    (mod / "textures/again").symlink_to("..")
    assert rules(modpipe.check(mod)) == ["missing-file"]


STEMS = st.sampled_from(["a", "b", "my x", "my y"])
SCOPES = st.sampled_from(["", "level01", "slevel01"])


@given(
    st.sets(st.tuples(SCOPES, STEMS, st.sampled_from(["dds", "png", "tga"])), max_size=10),
    st.lists(st.tuples(SCOPES, st.sampled_from("abc"), STEMS), max_size=6),
)
def test_the_resolver_agrees_with_the_rules_spelled_out(present, lines):
    def first_file(stem, scopes):
        fits = ((scope, stem, kind) for scope in scopes for kind in ("dds", "png", "tga"))
        return next((f"{s}/{n}.{kind}".lstrip("/") for s, n, kind in fits if (s, n, kind) in present), None)

    with tempfile.TemporaryDirectory() as folder:
        text = "".join(f"[{scope or 'mission'}]\n{key}: {value}\n" for scope, key, value in lines)
        mod = make_mod(folder, text, [f"{scope}/{stem}.{kind}".lstrip("/") for scope, stem, kind in present])
        manifest = modpipe.build(mod, f"{folder}/out")
        values = {(scope, key): value for scope, key, value in lines}
        for level in "", "level01", "slevel01":
            expected = {}
            for key in "abc":
                if value := values.get((level, key)) or values.get(("", key)):
                    expected[key] = first_file(value, (level, ""))
                elif key not in [line[2] for line in lines] and (file := first_file(key, (level, ""))):
                    expected[key] = file
            textures = modpipe.resolve(mod, level or None).textures
            assert {key: next(iter(files(mod, key, level or None)), None) for key in textures} == expected
            differences = manifest.levels[level].textures if level in manifest.levels else {}
            assert manifest.mission.textures | differences == textures
