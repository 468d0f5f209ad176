"""Normal, specular and other maps in a pack."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from modpipe.files.blob import Blob
from modpipe.images import png
from modpipe.images.channels import HEIGHT, NORMAL, OTHER_CHANNELS, Channel, channel_of
from modpipe.images.picture import Format, Picture
from modpipe.materials.loader import Loader
from modpipe.materials.material import FileMaterial, ImageAndMaps
from modpipe.materials.steps import Output, ToImage
from modpipe.packs.jobs import Job, Member
from modpipe.packs.layout import Layout, Placement
from modpipe.packs.options import Engine
from modpipe.problems.errors import BadData
from modpipe.problems.wording import count, listed
from modpipe.resolution.image_folders import ImageFile
from modpipe.resolution.other_maps import is_lone_map
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.texture import Texture


class ToOtherMap(ToImage, frozen=True):
    """The material's image is the map. A height map beside that goes into its alpha."""

    channel: Channel

    def make(self, loader: Loader) -> list[Output | None]:
        from modpipe.images.other_maps import as_map, encode_map, resize_map, with_alpha

        (image,), (size,) = self.material.images, self.sizes
        source = loader.picture(image.file)
        picture = resize_map(as_map(source, self.channel), size, self.channel)
        if height := image.maps.get(HEIGHT.name):
            picture = with_alpha(picture, loader.picture(height))
        if picture is source and self.format == "png" and _is_plain_png(data := loader.data(image.file)):
            return [Output(data)]
        return [Output(encode_map(picture, self.channel, self.format, bc7=self.bc7))]


def _is_plain_png(data: bytes) -> bool:
    """Some engines read no PNG of 16 bits."""
    return data.startswith(png.MAGIC) and data[24] == 8


def add_other_maps(layout: Layout, texture: Texture, stem: str, wanted: Format | None) -> dict[str, str]:
    """Adds those that the engine reads, and returns their names by channel."""
    target, options = layout.target, layout.options
    files = {
        name: layout.library.input(one.file) for maps in texture.other_maps[:1] for name, one in maps.items()
    }
    borrowed = {name for name, file in files.items() if layout.bases.lend(texture, file.path)}
    stems = {name: path.format(stem) for name, path in target.map_paths.items()}
    names = {}
    for name, file in files.items():
        if name in stems and name not in borrowed and (header := file.info.header):
            format = wanted or options.format or header.format
            size = options.fitted(header.size, format)
            has_height = name == NORMAL.name and target.height_in_normal and HEIGHT.name in files
            image = ImageAndMaps(file, {HEIGHT.name: files[HEIGHT.name]} if has_height else {})
            names[name] = f"{layout.root}{stems[name]}.{format}"
            layout.add(
                (Member(names[name], file.shown, f"{name} map of {texture.key}", format, size),),
                ToOtherMap(
                    FileMaterial([image], (), None), (size,), None, format, options.bc7, OTHER_CHANNELS[name]
                ),
            )
    lacking = [name for name in _set_in_use(names, target.map_sets) if name not in names]
    reasons = dict.fromkeys(lacking, "the engine would ignore its other maps")
    reasons |= dict.fromkeys(
        sorted(layout.bases.channels(texture) & stems.keys() - names.keys()), "a base's would show"
    )
    for name in (name for name in reasons if name not in borrowed):
        why = f"plain {name} map of {texture.key}, without which {reasons[name]}"
        format = "png" if target.maps_apart else options.map_format(wanted)  # a base's TGA would beat a PNG
        names[name] = f"{layout.root}{stems[name]}.{format}"
        member = Member(names[name], texture.picks[0].file.shown, why, format, (1, 1))
        layout.jobs.append(Job((member,), _neutral_map(OTHER_CHANNELS[name], format)))
    return names


def _neutral_map(channel: Channel, format: Format) -> bytes:
    from modpipe.images.write import encode

    return encode(Picture("RGB", 1, 1, bytes(channel.neutral)), format)


def is_neutral_map(file: Blob, channel: Channel) -> bool:
    """Whether it is one that `add_other_maps` made, and not the artist."""
    with suppress(BadData):
        return file.size == len(ours := _neutral_map(channel, "png")) and file.read() == ours
    return False


def _set_in_use(maps: Collection[str], sets: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
    """The first set for which a map was painted. The normal map is in every set, so it decides nothing."""
    fitting = (one for one in sets if any(name in maps and name != NORMAL.name for name in one))
    return next(fitting, sets[0] if sets and maps else ())


def report_unused_maps(layout: Layout) -> list[str]:
    """Makes one note for each cause, however many files it concerns. Returns the paths of those files."""
    causes: dict[tuple[str, str], set[ImageFile]] = {}
    for level, scope in layout.scopes.items():
        for key, texture in scope.items():
            for maps in texture.other_maps if layout.options.ships(texture) else ():
                placements = layout.placements.get((level, key), ())
                for name, one in maps.items():
                    cause = _why_unused(layout.target, name, maps, placements)
                    if cause and not layout.bases.lend(texture, one.file.path):
                        causes.setdefault(cause, set()).add(one.file)
    for (what, hint), files in causes.items():
        channels = {channel_of(file.stem).name for file in files}
        kinds = listed([name for name in OTHER_CHANNELS if name in channels])
        message = f"The {kinds} maps ({count(len(files), 'file')}) {what}."
        layout.report("pack-note", min(file.shown for file in files), message, hint)
    return [file.path for files in causes.values() for file in files]


def _why_unused(
    engine: Engine, channel: str, maps: Collection[str], placements: Sequence[Placement]
) -> tuple[str, str] | None:
    """What happens to such maps, and a hint."""
    if channel not in engine.map_paths:
        return f"are left out, because {engine.name} cannot use them", "They stay in the mod."
    if not any(placement.other_maps for placement in placements):
        hint = (
            "If they belong to a patch, replace the walls that are made from it, and give the maps to those."
        )
        return "are left out, because their pictures are not packed by themselves", hint
    if engine.map_sets and channel not in _set_in_use(maps, engine.map_sets):
        hint = "Give a texture either a specular map, or roughness, metallic and occlusion maps."
        return "will not show, because the engine prefers a texture's specular map", hint
    return None


def lone_maps(resolution: Resolution) -> Iterator[str]:
    """The paths of maps with no image. In `flats/`, the engine could take one for the flat itself."""
    for folder in resolution.sources.folders.by_path.values():
        for stem, files in folder.images.items():
            if is_lone_map(stem, resolution.mod.game):
                yield from (file.path for file in files if file.path not in resolution.files)
