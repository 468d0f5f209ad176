"""The game's own picture of one texture, as a file to paint on."""

import io
from zipfile import ZipFile, ZipInfo

from modpipe.images import png
from modpipe.images.names import file_stem
from modpipe.materials.material import StockMaterial
from modpipe.previews.render import Art
from modpipe.problems.errors import BadData


def stock_download(art: Art | None) -> tuple[str, bytes]:
    """A PNG file that is named as a replacement would be, or a zip of an animation's. Raises `BadData`."""
    if not art or not isinstance(stock := art.material, StockMaterial):
        raise BadData("the game has no picture for it")
    stem, files = file_stem(stock.asset.name), [png.encode(picture) for picture in stock.pictures()]
    if not stock.asset.frames:
        return f"{stem}.png", files[0]
    with ZipFile(data := io.BytesIO(), "w") as archive:
        for number, file in enumerate(files):
            archive.writestr(ZipInfo(f"{stem}#{number}.png"), file)  # with a fixed date
    return f"{stem}.zip", data.getvalue()
