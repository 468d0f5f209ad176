"""The preview's Level view against ViZDoom's picture of a real map."""

import numpy as np
from PIL import ImageFilter, ImageOps

from tests.engines import zdoom
from tests.games import doom_files as doom
from tests.support import make_mod, write
from tests.test_preview import serving
from tests.test_preview_level import enter, screenshot


def detail(image):
    """Contrast between neighbours in the middle 4:3 of a picture, which light hardly changes."""
    grey = ImageOps.fit(image.convert("L"), (320, 240))
    near, wide = (np.asarray(grey.filter(ImageFilter.GaussianBlur(radius)), float) for radius in (1, 3))
    return np.log((near + 6) / (wide + 6)).clip(-0.15, 0.15).ravel()


def test_the_start_of_a_map_looks_as_it_does_in_the_engine(page, tmp_path, iwad):
    mod, engine = make_mod(tmp_path), write(tmp_path / "engine", {"empty.wad": doom.wad([])})
    theirs = zdoom.screenshot(iwad, engine / "empty.wad", engine)
    with serving(mod) as site:
        enter(page, site.url, "&level=map01")
        ours = screenshot(page)
    assert np.corrcoef(detail(ours), detail(theirs))[0, 1] > 0.7
