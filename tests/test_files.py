"""Folders and stamps, as each system reports them."""

import sys

import pytest

from modpipe.files.disk import Listing, list_folder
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
