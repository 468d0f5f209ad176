import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modpipe.games.descent.hog import hog_entries
from modpipe.games.descent.level import read_level
from modpipe.games.descent.mission import built_in_mission, read_mission
from modpipe.games.descent.pig import read_pig, read_replacements
from modpipe.games.descent.rle import decode_rle
from modpipe.games.descent.tbl import read_tbl
from modpipe.problems.errors import BadData
from tests.games import descent_files as make
from tests.games.descent_files import Image
from tests.support import blob_of

GREY = bytes([9] * 768)


def blob(data, name="file"):
    return blob_of(name, data)


def test_a_hog_mixes_short_and_long_names():
    entries = {"a.txt": b"one", "a very long level name.rl2": b"two", "empty": b""}
    assert {entry.name: entry.read() for entry in hog_entries(blob(make.hog(entries)))} == entries


def test_an_endless_hog_stops_at_the_limit():
    with pytest.raises(BadData, match="20,000 entries"):
        list(hog_entries(blob(b"DHF" + bytes(17 * 30_000))))


@given(st.integers(1, 80), st.integers(1, 4), st.booleans(), st.data())
def test_rle_survives_indices_that_look_like_codes(width, height, wide, data):
    index = st.sampled_from([0, 10, 0xDF, 0xE0, 0xE1, 0xFF])
    pixels = bytes(data.draw(st.lists(index, min_size=width * height, max_size=width * height)))
    assert decode_rle(blob(make.rle(pixels, width, wide)), 0, width, height, wide) == pixels


def test_rle_rows_of_the_wrong_width_are_damage():
    with pytest.raises(BadData, match="not all 2 pixels wide"):
        decode_rle(blob(struct.pack("<i", 12) + b"\4\2" + b"\1\2\3\xe0\4\xe0"), 0, 2, 2, False)


@pytest.mark.parametrize(("write", "height"), [(make.d1_pig, 2), (make.d2_pig, 257)])
def test_sizes_above_255_and_wide_rows(write, height):
    image = Image("cockpit8", bytes(range(160)) * 2 * height, 320, height, flags=8 | 32)
    bitmap = read_pig(blob(write([image])))[1]
    assert (bitmap.name, bitmap.size()) == ("cockpit8", (320, height))
    assert bitmap.picture(GREY).pixels == image.pixels


@pytest.mark.parametrize("flags", range(4))
def test_the_last_two_entries_are_holes_only_with_their_flags(flags):
    entries = read_pig(blob(make.d2_pig([Image("a", flags=flags)])))[1].picture(GREY).palette
    assert tuple(entries[1020:]) == ((0, 0, 0, 0) if flags & 1 else (9, 9, 9, 255))
    assert tuple(entries[1016:1020]) == ((120, 88, 128, 0) if flags & 2 else (9, 9, 9, 255))


def test_a_mac_pig_exchanges_black_and_transparent():
    pig = make.d1_pig([Image("a", bytes([0, 255, 7, 254]), 2, 2)]).ljust(3975533, b"\0")
    assert read_pig(blob(pig))[1].picture(GREY).pixels == bytes([255, 0, 7, 254])


def test_a_huge_bitmap_is_refused_before_it_is_read():
    with pytest.raises(BadData, match="above the limit"):
        read_pig(blob(make.d2_pig([Image("a", b"", 4095, 4095)])))[1].picture(GREY)


def test_a_dtx_of_sounds_has_no_bitmaps():
    assert read_replacements(blob(b"DTX2" + bytes(40), "a.dtx")) == []


@pytest.mark.parametrize("version", [1, 5, 6, 7, 8, 10, 13, 25, 27])
def test_every_level_layout_gives_the_same_textures(version):
    mine = read_level(blob(make.level([0, (300, 700), 9], version, "ice.256")), with_sides=True)
    assert (mine.textures, len(mine.sides), mine.adds_up) == ({0, 9, 300, 700}, 15, True)
    assert mine.palette == (None if version == 1 else "ice.256")


def test_the_extension_selects_the_shareware_layout():
    assert read_level(blob(make.level([3, (4, 5)], 1, shareware=True), "A.SDL")).textures == {3, 4, 5}


def test_a_level_without_a_palette_name_uses_groupa():
    assert read_level(blob(make.level([0], palette=""))).palette == "groupa.256"


def test_a_level_that_is_cut_short_is_damage():
    with pytest.raises(BadData, match="middle of a segment"):
        read_level(blob(make.level([0, 1])[:300]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_mission_as_people_save_it(encoding, end):
    lines = ["My mission", "ZNAME = Café ; best", "Num_Levels=2", "", " b.rl2\t", "a.rl2 the end", "thanks"]
    text = end.join([*lines, "num_secrets = 1", "s.rl2,2,1\x1a"])
    mission = read_mission(blob(text.encode(encoding)))
    assert mission.title == "Café"
    assert mission.files_by_id() == {"level01": "b.rl2", "level02": "a.rl2", "slevel01": "s.rl2"}


def test_a_mission_from_a_dos_editor():
    data = make.mission(["a.rl2"]) + "author = Jürgen\0\0".encode("cp437")
    assert read_mission(blob(data)).levels == ("a.rl2",)


@pytest.mark.parametrize("count", ["many", "-1", "99999999999999"])
def test_an_impossible_level_count_names_its_line(count):
    with pytest.raises(BadData, match="num_levels in line 2"):
        read_mission(blob(f"name = x\nnum_levels = {count}\na.rl2".encode()))


def test_the_oem_campaign_ends_with_its_own_level():
    files = [*(f"level{number:02}.rdl" for number in range(1, 15)), "saturn15.rdl", "levels1.rdl"]
    assert list(built_in_mission(1, files).files_by_id().values()) == files


@pytest.mark.parametrize(("shareware", "bitmaps"), [(True, [0, 0, 1, 0]), (False, [1, 3, 1, 1, 2])])
def test_retail_only_entries_keep_their_slots(shareware, bitmaps):
    text = b"@$ECLIP dest_bm=b.bbm\n@a.abm\n$ECLIP dest_bm=b.bbm\na.abm\n@$WCLIP\n@a.abm\n"
    table = read_tbl(blob(text), {"a#0": 1, "a#1": 2, "b": 3}, shareware)
    assert [slot.bitmap for slot in table.slots] == bitmaps


def test_a_bad_number_in_the_table_names_its_line():
    with pytest.raises(BadData, match="line 2, 'nan' is not a number"):
        read_tbl(blob(b"$TEXTURES\na.bbm lighting=nan"), {}, False)
