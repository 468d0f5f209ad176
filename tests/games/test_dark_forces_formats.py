import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modpipe.files.disk import Disk
from modpipe.games import dark_forces
from modpipe.games.dark_forces.bm import Bm
from modpipe.games.dark_forces.lev import Lev, read_lev
from modpipe.games.dark_forces.level_list import read_level_list
from modpipe.games.dark_forces.sprites import Fme, Wax
from modpipe.games.mounts import GameFile
from modpipe.games.protocol import Level
from modpipe.problems.errors import BadData
from tests.games import dark_forces_files as make
from tests.games.dark_forces_files import ROWS
from tests.games.doom_files import pk3
from tests.games.fuzzing import survives_damage
from tests.support import blob_of

GREY = bytes(value for value in range(256) for _ in range(3))
WAX = make.wax(
    [ROWS, [b"\0\5", b"\0\6", b"\7\0"]], [[(1, -1, -3, 0), (0, -2, -2, 0)], [(1, 0, -3, 1), (None, 0, 0, 0)]]
)


def art(kind, data):
    return kind(GameFile("A.X", "A.X", lambda: blob_of("A.X", data)))


@st.composite
def images(draw):
    width, height = draw(st.integers(1, 4)), draw(st.sampled_from([1, 2, 7, 127, 128, 300]))
    chance = draw(st.randoms(use_true_random=True))
    choices = draw(st.sampled_from([[0], [9], [0, 0, 0, 200], range(256)]))
    return [bytes(chance.choices(choices, k=width)) for _ in range(height)]


@given(images())
def test_every_coding_gives_the_rows_back(rows):
    assets = [art(Bm, make.bm(rows, compression)) for compression in range(3)]
    assets += [art(Fme, make.fme(rows, compressed=compressed)) for compressed in (False, True)]
    for asset in assets:
        (picture,) = asset.pictures(GREY)
        assert (picture.size, picture.pixels, asset.frames) == ((len(rows[0]), len(rows)), b"".join(rows), 0)


def test_columns_are_stored_from_the_bottom():
    assert art(Bm, make.bm_header(2, 2) + b"\1\2\3\4").pictures(GREY)[0].pixels == b"\2\4\1\3"


def test_an_empty_colour_run_takes_its_colour_with_it():
    data = make.bm_header(1, 2, 1, 4) + b"\x80\x55\x82\x07" + bytes(4)
    assert art(Bm, data).pictures(GREY)[0].pixels == b"\7\7"


def test_entry_0_is_a_hole_only_where_the_flag_says_so():
    assert art(Bm, make.bm()).pictures(GREY)[0].alpha() is None
    assert art(Bm, make.bm(transparent=True)).pictures(GREY)[0].alpha() == b"\0\xff\xff\0\xff\xff"


def test_frames_keep_their_own_flags_past_64_kilobytes():
    frames = [[bytes([number]) * 200] * 200 for number in (0, 0, 3)]
    asset = art(Bm, make.multi_bm(frames, rate=4, transparent=[1]))
    assert (asset.frames, asset.frame_seconds, asset.size()) == (3, 0.25, (200, 200))
    assert [(one.pixels[-1], bool(one.alpha())) for one in asset.pictures(GREY)] == [
        (0, False),
        (0, True),
        (3, False),
    ]


def test_a_sprites_anchor_is_measured_from_its_corner():
    assert art(Fme, make.fme(shift=(-1, -2))).pictures(GREY)[0].offset == (1, 2)


def test_a_wax_has_each_cell_once_in_order_of_first_visit():
    asset = art(Wax, WAX)
    assert (asset.frames, asset.frame_seconds) == (2, 1 / 8)
    assert [(one.size, one.offset) for one in asset.pictures(GREY)] == [((2, 3), (1, 3)), ((3, 2), (2, 2))]
    details = asset.details()
    assert [one["views"] for one in details["animations"]] == [[0] * 32, [1] * 32]
    assert details["sequences"][1] == [
        {"frame": 0, "offset": (0, 3), "flip": True},
        {"frame": None, "offset": (0, 0), "flip": False},
    ]


@pytest.mark.parametrize(
    ("kind", "data", "reason"),
    [
        (Bm, b"BM6\0" + bytes(60), "not a Dark Forces BM"),
        (Bm, make.bm()[:-1], "cut short"),
        (Bm, make.bm_header(1, 1, 3), "compression 3"),
        (Bm, make.bm_header(0, 1), "impossible"),
        (Bm, make.bm_header(8192, 8192, 2), "above the limit"),
        (Bm, make.bm_header(1, 2, 2, 1) + b"\x83" + bytes(4), "passes the end of column 0"),
        (Bm, make.bm_header(1, 2, 2, 999) + b"\x80" * 999 + bytes(4), "column 0 is cut short"),
        (Bm, make.bm_header(1, 2, 2, 0) + struct.pack("<I", 99), "column 0 is cut short"),
        (Bm, make.bm_header(1, 2, used=(-2, -1)), "claims -1 frames"),
        (Fme, bytes(32), "no picture"),
        (Wax, bytes(160), "no animation"),
    ],
    ids=range(11),
)
def test_a_bad_image_says_why(kind, data, reason):
    with pytest.raises(BadData, match=reason):
        art(kind, data).pictures(GREY)


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n"])
def test_level_files_read_alike_however_they_were_saved(encoding, line_end):
    def saved(data):
        text = "# A title\r\n\r\n" + data.decode().lower()
        return blob_of("x", text.replace("\r\n", line_end).encode(encoding))

    assert read_lev(saved(make.lev("A.PAL", "B.BM", "", "B.BM"))) == Lev("A.PAL", ["B.BM", "", "B.BM"])
    assert read_level_list(saved(make.level_list("ONE"))) == [Level("one", "the one")]


def test_a_comment_may_be_in_a_dos_code_page():
    data = "# J\u00fcrgen\r\n".encode("cp437") + make.lev("A.PAL")
    assert read_lev(blob_of("x", data)) == Lev("A.PAL", [])


ROOMS = [
    make.room(north_wall=make.wall(adjoin=(1, 2), sign="0 1 -1", flags=1), flags=1),
    make.room(16, 2, 12, south_wall=make.wall(adjoin=(0, 0)), flags=9, name="lift"),
]
MOD = {
    "JEDI.LVL": make.level_list("ONE"),
    "ONE.LEV": make.lev("ONE.PAL", "A.BM", rooms=ROOMS),
    "ONE.INF": make.elevator("lift", "move_floor", "stop: @4 hold", "slave: lift", "start: 0"),
    "ONE.O": make.objects("B.FME", "M.3DO"),
    "M.3DO": make.model("A.BM"),
    "ONE.PAL": make.pal(),
    "ONE.CMP": make.cmp(),
    "A.BM": make.bm(),
    "B.FME": make.fme(),
}
SAMPLES = MOD | {
    "RUNS.BM": make.bm(ROWS * 4, 1),
    "ZEROS.BM": make.bm(ROWS * 4, 2),
    "MULTI.BM": make.multi_bm([ROWS, ROWS]),
    "C.WAX": WAX,
    "mod.gob": make.gob({"C.WAX": WAX, "D.BM": make.bm()}),
    "mod.zip": pk3({"in/mod.gob": make.gob({"C.WAX": WAX}), "D.BM": make.bm()}),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_is_only_ever_reported(tmp_path, name):
    for other, data in MOD.items():
        (tmp_path / other).write_bytes(data)
    survives_damage(
        tmp_path / name, SAMPLES[name], lambda: dark_forces.open_source(Disk(), str(tmp_path), None), 60
    )
