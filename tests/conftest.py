import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    """Real game and mod files, which cannot be shipped. They are read in place and never written."""
    if not os.environ.get("MODPIPE_CORPUS"):
        pytest.skip("MODPIPE_CORPUS is not set")
    return Path(os.environ["MODPIPE_CORPUS"]).resolve()


# So that commands run this checkout from any folder, whatever version is installed.
os.environ["PYTHONPATH"] = str(Path(__file__).parent.parent)


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    os.environ["MODPIPE_CACHE"] = str(tmp_path_factory.mktemp("cache"))
