"""Folders and stamps, as each system reports them."""

import os
import sys

import pytest

from modpipe.files.disk import Disk, Listing, list_folder, open_to_read, read_stamped, take_stamp
from tests.support import write


@pytest.mark.parametrize("name", ["absent", "a.txt", "a.txt/below", "what?", "a\0b"])
def test_what_is_no_folder_lists_as_empty(tmp_path, name):
    assert list_folder(str(write(tmp_path, {"a.txt": ""}) / name)) == Listing()


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has junctions")
def test_a_junction_counts_as_a_link(tmp_path):
    from _winapi import CreateJunction

    try:
        CreateJunction(str(write(tmp_path / "real", {"a.txt": ""})), str(tmp_path / "junction"))
    except OSError:
        pytest.skip("Wine cannot make junctions")
    assert list_folder(str(tmp_path)).links == {"junction"}


def test_a_stamp_has_a_change_time_and_is_the_same_from_a_path_and_from_reading(tmp_path):
    path = str(write(tmp_path, {"a.txt": "text"}) / "a.txt")
    os.utime(path, (1e9, 1e9))
    size, modified, changed, _ = stamp = take_stamp(path)
    assert (size, modified) == (4, 10**18) and changed > modified
    assert read_stamped(path, 99) == (b"text", stamp)


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows lists stamps with the folder")
def test_a_listing_confirms_stamps_but_for_edited_files_and_hard_links(tmp_path):
    write(tmp_path, {f"{'é水' * 20} {number}": "text" for number in range(600)})
    edited, linked, *others = map(str, tmp_path.iterdir())
    os.link(linked, tmp_path / "link")
    stamps, disk = {path: take_stamp(path) for path in (edited, linked, *others)}, Disk()
    os.utime(edited, (1e9, 1e9))
    disk.expect(stamps.items())
    assert disk.stamps == {path: stamps[path] for path in others}


def test_a_file_that_is_being_read_can_be_moved_away(tmp_path):
    with open(open_to_read(str(write(tmp_path, {"a": b"1\r\n\x1a2"}) / "a")), "rb") as file:
        (tmp_path / "a").rename(tmp_path / "b")
        assert file.read() == b"1\r\n\x1a2"
