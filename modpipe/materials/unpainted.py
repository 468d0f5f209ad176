"""Finding the game's own pictures among a mod's files, so that they are not published as the artist's."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec import Struct

from modpipe.files.disk import is_inside
from modpipe.files.text import fold
from modpipe.games.asset import Asset
from modpipe.images import png, seal
from modpipe.images.appearance import appearance
from modpipe.images.channels import OTHER_CHANNELS
from modpipe.images.names import split_frame, texture_name
from modpipe.materials.library import Library
from modpipe.materials.loader import InputFile, Loader
from modpipe.problems.errors import BadData
from modpipe.project.mappings import MISSION
from modpipe.resolution.texture import Texture

_STOCK, _OTHER = b"stock ", b"other"


class Unpainted(Struct, frozen=True):
    """`paths` are a texture's images that are the game's art. `is_stock` says that they change nothing."""

    paths: tuple[str, ...] = ()
    is_stock: bool = False


def origin_tag(stock_name: str | None) -> bytes:
    """Goes into an exported picture, so that it is known for the game's even where the game is absent."""
    return _OTHER if stock_name is None else _STOCK + stock_name.encode()


def may_be_unpainted(library: Library, texture: Texture) -> bool:
    """A quick test that reads nothing."""
    resolution = library.resolution
    return bool(resolution.mod.game.assets) or any(
        resolution.infos[p.file.path].has_seal for p in texture.picks
    )


def find_unpainted(library: Library, texture: Texture, level: str) -> Unpainted:
    game, loader = library.resolution.mod.game, Loader(library.cache)
    name = fold(texture.asset.name) if texture.asset else texture.key.rpartition("/")[2]
    paths, unchanged = [], 0
    for pick in texture.picks:
        if game.hires_folder and is_inside(pick.file.path, game.hires_folder):
            paths.append(pick.file.path)
        elif pick.file.trusted:
            try:
                found = set(_originals(library, loader, library.input(pick.file), texture, level))
            except BadData:
                continue  # it is reported where it is used
            paths += [pick.file.path] * bool(found)
            unchanged += (name, pick.number or 0) in found
    return Unpainted(tuple(paths), bool(paths) and unchanged == len(texture.picks))


def painted_keys(library: Library, level: str, keys: Iterable[str] | None = None) -> set[str]:
    """Of these textures, or those that the level uses, the ones that a replacement really changes."""
    if keys is None:
        keys = usage.used if (usage := library.resolution.usage(level)) else ()
    textures = filter(None, (library.resolution.texture(key, level) for key in keys))
    return {one.key for one in textures if one.is_replaced and not changes_nothing(library, one, level)}


def changes_nothing(
    library: Library, texture: Texture, level: str, channels: Collection[str] = OTHER_CHANNELS
) -> bool:
    """Whether it is the texture's own stock picture, with nothing added to it."""
    is_stock = may_be_unpainted(library, texture) and _is_stock(library, texture, level)
    return is_stock and not adds_to_picture(library, texture, level, channels)


def _is_stock(library: Library, texture: Texture, level: str) -> bool:
    """The answer is kept if the files' hashes are at hand, since the preview asks after each save."""
    mod = library.resolution.mod
    files = [(pick.number, library.resolution.infos[pick.file.path].sha256) for pick in texture.picks]
    if not texture.asset or not all(sha256 for _, sha256 in files):
        return find_unpainted(library, texture, level).is_stock
    palette = library.stock(texture.asset, level).palette
    has_own_art = level in mod.game.levels and texture.key in mod.game.own_art(level)
    question = "is stock", texture.key, files, palette and palette.colours, has_own_art and level
    return mod.memo.get(question, bool, lambda: find_unpainted(library, texture, level).is_stock)


def adds_to_picture(library: Library, texture: Texture, level: str, channels: Collection[str]) -> bool:
    """Whether it has a glow rule, a painted glow, or another map in one of these channels."""
    has_maps = any(name in channels for maps in texture.other_maps for name in maps)
    return has_maps or bool(library.recipe(texture, level).rule) or library.has_painted_maps(texture)


def _originals(
    library: Library, loader: Loader, file: InputFile, texture: Texture, level: str
) -> Iterator[tuple[str, int]]:
    """The name and frame of each of the game's pictures that a file shows. An unknown one has no name."""
    game, header = library.resolution.mod.game, file.info.header
    exported = _exported_as(file, loader)
    names = {split_frame(fold(texture_name(file.stem)))[0], *([exported[0]] if exported else [])}
    level_art = game.own_art(level).get(texture.key)
    # A wall's file also replaces the flat of that name, and is no more the artist's for it.
    namesakes = [asset for name in names for asset in game.find(name) if asset is not texture.asset]
    if exported:
        yield ("", 0) if texture.asset else exported
    for asset in filter(None, (level_art or texture.asset, *namesakes)):
        if header and header.size in asset.sizes():
            yield from _same_frames(library, loader, file, asset, level)


def _same_frames(
    library: Library, loader: Loader, file: InputFile, asset: Asset, level: str
) -> Iterator[tuple[str, int]]:
    assert file.info.header
    for seen_in in dict.fromkeys((level, MISSION)):  # an export has the colours of one or the other
        stock = library.stock(asset, seen_in)
        frames: Sequence[tuple[int, str]] = stock.appearances(loader)
        if any(pixels == file.pixels for pixels, _ in frames):
            ours = appearance(loader.picture(file), stock.keyed)
            yield from ((fold(asset.name), n) for n, (_, theirs) in enumerate(frames) if ours == theirs)


def _exported_as(file: InputFile, loader: Loader) -> tuple[str, int] | None:
    """The name and frame under which `export` took it from a game, if nobody has touched it since."""
    if not file.info.has_seal or not seal.is_untouched(data := loader.data(file)):
        return None
    if (tag := png.read_tag(data)).startswith(_STOCK):
        stem = tag.removeprefix(_STOCK).decode(errors="replace")
    elif not tag and file.info.header and file.info.header.indexed:  # release 0.1 wrote no tag
        stem = texture_name(file.stem)
    else:
        return None
    name, number = split_frame(fold(stem))
    return name, number or 0
