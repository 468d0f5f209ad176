import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.browsers import browser, page  # noqa: F401

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=15 if sys.platform == "win32" else 60,  # files are several times slower there
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(config, items):
    """A browser that draws without a GPU can starve the test beside it. Second tries are counted."""
    for item in items if config.pluginmanager.hasplugin("rerunfailures") else ():
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture(scope="session")
def corpus():
    """Real game and mod files, which cannot be shipped. They are read in place and never written."""
    if not os.environ.get("MODPIPE_CORPUS"):
        pytest.skip("MODPIPE_CORPUS is not set")
    return Path(os.environ["MODPIPE_CORPUS"]).resolve()


# So that commands run this checkout from any folder, whatever version is installed.
os.environ["PYTHONPATH"] = str(Path(__file__).parent.parent)


@pytest.fixture(autouse=True, scope="session")
def caches(tmp_path_factory):
    folder = tmp_path_factory.mktemp("caches")
    os.environ["MODPIPE_CACHE"] = str(folder / "shared")
    return folder


@pytest.fixture(autouse=True)
def empty_cache(caches, monkeypatch):
    monkeypatch.setenv("MODPIPE_CACHE", str(caches / os.urandom(4).hex()))


def can_make_links():
    """Windows allows it only in Developer Mode. Wine says yes and makes nothing."""
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        os.symlink(folder, link := os.path.join(folder, "link"))
        return os.path.islink(link)
    return False


@pytest.fixture(autouse=True, scope="session")
def skip_at_the_first_link():
    def skip(target, link, *_, **__):
        if not str(link).endswith("current"):  # pytest's own link to each temporary folder
            pytest.skip("symbolic links cannot be made here")

    with pytest.MonkeyPatch.context() as patch:
        if not can_make_links():
            patch.setattr(os, "symlink", skip)
        yield
