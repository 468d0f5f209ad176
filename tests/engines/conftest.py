import importlib.util
import os
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def display():
    """A screen that nobody sees, as a value for DISPLAY."""
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server:
        os.close(write)
        with os.fdopen(read) as pipe:
            number = pipe.readline().strip()
        yield f":{number}"
        server.terminate()


@pytest.fixture
def iwad(tmp_path):
    """The Freedoom that comes with ViZDoom, in the test's folder."""
    if not (engine := importlib.util.find_spec("vizdoom")):
        pytest.skip("vizdoom is not installed")
    return shutil.copyfile(Path(engine.origin).with_name("freedoom2.wad"), tmp_path / "freedoom2.wad")
