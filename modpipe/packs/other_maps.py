"""Normal, specular and other maps in a pack."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from modpipe.files.blob import Blob
from modpipe.images import png
from modpipe.images.channels import HEIGHT, NORMAL, OTHER_CHANNELS, Channel
from modpipe.images.picture import Picture
from modpipe.materials.loader import Loader
from modpipe.materials.material import FileMaterial, Image
from modpipe.materials.steps import Output, ToImage
from modpipe.packs.jobs import Job, Member
from modpipe.problems.errors import BadData
from modpipe.problems.wording import count, listed
from modpipe.project.mappings import MISSION
from modpipe.resolution.texture import Texture

if TYPE_CHECKING:
    from modpipe.packs.layout import Layout, Style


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


def add_other_maps(layout: Layout, texture: Texture, stem: str, style: Style) -> dict[str, str]:
    """Adds those that the engine reads, and returns their names by channel."""
    target, options = layout.target, layout.options
    files = {
        name: layout.library.input(one.file) for maps in texture.other_maps[:1] for name, one in maps.items()
    }
    borrowed = {name for name, file in files.items() if layout.is_borrowed(texture, file)}
    stems = {name: path.format(style.other_maps_stem or stem) for name, path in target.map_paths.items()}
    names = {}
    for name, file in files.items():
        if name in stems and name not in borrowed and (header := file.info.header):
            format = style.format or options.format or header.format
            size = layout.fitted((header.width, header.height), format)
            has_height = name == NORMAL.name and target.height_in_normal and HEIGHT.name in files
            image = Image(file, {HEIGHT.name: files[HEIGHT.name]} if has_height else {})
            names[name] = f"{layout.root}{stems[name]}.{format}"
            layout.add(
                (Member(names[name], file.shown, f"{name} map of {texture.key}", format, size),),
                ToOtherMap(
                    FileMaterial([image], (), None), (size,), None, format, options.bc7, OTHER_CHANNELS[name]
                ),
            )
    reasons = dict.fromkeys(_lacking(names, target.map_sets), "the engine would ignore its other maps")
    reasons |= dict.fromkeys(
        sorted(layout.maps_beneath(texture) & stems.keys() - names.keys()), "a base's would show"
    )
    for name in (name for name in reasons if name not in borrowed):
        why = f"plain {name} map of {texture.key}, without which {reasons[name]}"
        names[name] = f"{layout.root}{stems[name]}.png"
        member = Member(names[name], texture.picks[0].file.shown, why, "png", (1, 1))
        layout.jobs.append(Job((member,), _neutral_map(OTHER_CHANNELS[name])))
    return names


def _neutral_map(channel: Channel) -> bytes:
    return png.encode(Picture("RGB", 1, 1, bytes(channel.neutral)))


def is_neutral_map(file: Blob, channel: Channel) -> bool:
    """Whether it is one that `add_other_maps` made, and not the artist."""
    with suppress(BadData):
        return file.size == len(ours := _neutral_map(channel)) and file.read() == ours
    return False


def _set_in_use(maps: Mapping[str, object], sets: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
    """The first that has a painted map besides the normal one, which they all share."""
    fitting = (one for one in sets if any(name in maps and name != NORMAL.name for name in one))
    return next(fitting, sets[0] if sets and maps else ())


def _lacking(maps: Mapping[str, str], sets: tuple[tuple[str, ...], ...]) -> list[str]:
    return [name for name in _set_in_use(maps, sets) if name not in maps]


def report_unused_maps(layout: Layout) -> None:
    """One note for each cause, however many files it concerns."""
    target = layout.target
    unread: dict[str, str] = {}  # each file's channel
    unplaced: dict[str, str] = {}
    outranked: dict[str, str] = {}
    for level, scope in layout.scopes.items():
        for key, texture in scope.items():
            if not texture.other_maps or not layout.options.ships(texture):
                continue
            placements = layout.placements.get((level, key)) or layout.placements.get((MISSION, key), ())
            for maps in texture.other_maps:
                for name, one in maps.items():
                    if name not in target.map_paths:
                        unread[one.file.shown] = name
                    elif not any(placement.other_maps for placement in placements):
                        unplaced[one.file.shown] = name
                    elif target.map_sets and name not in _set_in_use(maps, target.map_sets):
                        outranked[one.file.shown] = name
    notes = [
        (unread, f"are left out, because {target.name} cannot use them", "They stay in the mod."),
        (unplaced, "are left out, because their images are not packed by themselves", _PATCH_HINT),
        (outranked, "will not show, because the engine prefers a texture's specular map", _SET_HINT),
    ]
    for files, what, hint in notes:
        if files:
            kinds = listed([name for name in OTHER_CHANNELS if name in files.values()], len(OTHER_CHANNELS))
            message = f"The {kinds} maps ({count(len(files), 'file')}) {what}."
            layout.report("pack-note", min(files), message, hint)


_PATCH_HINT = "For a patch, replace the walls that are made from it, and give the maps to those."
_SET_HINT = "Give a texture either a specular map, or roughness, metallic and occlusion maps."
