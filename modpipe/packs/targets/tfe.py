"""The Force Engine's HD replacements: bare RGBA at twice the original's size, with the glow in the alpha."""

import struct
from collections.abc import Iterator

from modpipe.files.ownership import ARCHIVES
from modpipe.games.protocol import Asset
from modpipe.materials.loader import Loader
from modpipe.materials.steps import Output, Size, ToPictures
from modpipe.packs.jobs import Member
from modpipe.packs.layout import Layout, Placement
from modpipe.packs.targets import Target
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData
from modpipe.problems.wording import count
from modpipe.resolution.texture import Texture

_GLOWING = 128  # any alpha from 1 to 254 is opaque and fully emissive


class ToRaw(ToPictures, frozen=True):
    is_sprite: bool

    def make(self, loader: Loader) -> list[Output | None]:
        from PIL import Image, ImageChops

        from modpipe.images.resize import resize

        parts, is_sprite = [], self.is_sprite
        for number in range(self.material.count):
            glow, picture = self.material.glow(number, loader), self.picture(number, loader)
            image = picture.image("RGBA").copy()
            alpha = image.getchannel("A").point(lambda value: 255 * (value > 127))
            if glow:
                mask = resize(glow.mask, picture.size).image()
                alpha = ImageChops.darker(alpha, mask.point(lambda value: _GLOWING if value > 127 else 255))
            image.putalpha(alpha)
            parts.append((image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if is_sprite else image).tobytes())
        if is_sprite:
            parts.insert(0, struct.pack(f"<i{len(parts)}I", len(parts), *(len(part) // 4 for part in parts)))
        return [Output(b"".join(parts))]


def lay_out(layout: Layout) -> None:
    for level, texture in layout.textures():
        if not texture.asset:
            reason = "the engine wants twice the original's size, and the original was not found"
            layout.refuse(texture, reason, "Check the name, and say where the game is with --game-dir.")
            continue
        try:
            _place(layout, level, texture, texture.asset, _wanted_sizes(texture.asset))
        except BadData as error:
            layout.refuse(texture, f"the original cannot be used ({error})", "Get a fresh copy of it.")


def _wanted_sizes(asset: Asset) -> list[Size]:
    if asset.kind == "sprites":
        sizes = [picture.size for picture in asset.pictures(bytes(768))]
    else:
        sizes = [asset.size()] * max(1, asset.frames)
    return [(2 * width, 2 * height) for width, height in sizes]


def _place(layout: Layout, level: str, texture: Texture, asset: Asset, sizes: list[Size]) -> None:
    given, is_sprite = layout.source_sizes(texture), asset.kind == "sprites"
    if len(given) != len(sizes):
        reason = f"it has {count(len(given), 'frame')}, and the engine takes exactly {len(sizes)}"
        layout.refuse(texture, reason, "Supply as many frames as the original has.")
        return
    name = asset.name.upper() + (".raw" if not is_sprite else ".wxx" if asset.frames else ".fxx")
    if not layout.claim(texture, level, name):
        return
    width, height = sizes[0]
    if any(ours[0] > theirs[0] or ours[1] > theirs[1] for ours, theirs in zip(given, sizes, strict=True)):
        message = f"{texture.key} is scaled down to {width}x{height}, the only size that the engine takes."
        layout.note(texture, message, "Paint it at that size to decide each pixel yourself.")
    size = None if is_sprite else (width, height * len(sizes))
    member = Member(name, texture.picks[0].file.shown, f"replaces {texture.key}, converted", size=size)
    layout.add(
        (member,), ToRaw(layout.material(texture, level), tuple(sizes), layout.options.look, is_sprite)
    )
    layout.placements[level, texture.key] = [
        Placement(name, (0, row * height, width, height) if size and asset.frames else None)
        for row in range(len(sizes))
    ]


def review(layout: Layout) -> Iterator[Diagnostic]:
    """Of the archives in a mod's zip, the engine opens only the last GOB."""
    members = [job.members[0] for job in layout.jobs]
    gobs = [member for member in members if member.name.lower().endswith(".gob")]
    for member in gobs[:-1]:
        message = f"The engine will open {gobs[-1].name} and no other GOB in the pack, so not {member.name}."
        yield diagnose("pack-note", member.source, message, "Exclude all but the mission's GOB.")
    for member in members:
        if not gobs and member.name.lower().endswith(ARCHIVES):
            message = f"The engine will not look inside {member.name}, so the pack has no mission."
            hint = "Unzip it into the mod's folder, and move the zip away."
            yield diagnose("pack-note", member.source, message, hint)


TARGET = Target(
    name="tfe",
    game="dark-forces",
    lay_out=lay_out,
    review=review,
    formats=(),
    has_levels=False,
    map_encoding="mask",
)
