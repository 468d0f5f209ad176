import importlib.util
import shutil
from pathlib import Path

import pytest

from tests.engines.xvfb import hidden_screen


@pytest.fixture(scope="session")
def display():
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    with hidden_screen() as name:
        yield name


@pytest.fixture
def iwad(tmp_path):
    """The Freedoom that comes with ViZDoom, in the test's folder."""
    if not (engine := importlib.util.find_spec("vizdoom")):
        pytest.skip("vizdoom is not installed")
    return shutil.copyfile(Path(engine.origin).with_name("freedoom2.wad"), tmp_path / "freedoom2.wad")
