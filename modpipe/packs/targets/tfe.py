"""The Force Engine's HD replacements: bare RGBA at twice the original's size, with the glow in the alpha."""

import os
import struct
from functools import partial

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.files.ownership import ARCHIVES
from modpipe.files.text import fold
from modpipe.files.zips import MAX_MEMBER, zip_members
from modpipe.games import open_source
from modpipe.games.asset import Asset
from modpipe.games.dark_forces.traits import STOCK_GOBS
from modpipe.images.names import file_stem
from modpipe.images.picture import ABOVE_HALF, ABOVE_ZERO, Picture, Size
from modpipe.materials.emissive.methods import summary_of
from modpipe.materials.loader import Loader
from modpipe.materials.steps import Output, ToPictures
from modpipe.packs.exclusions import is_junk
from modpipe.packs.import_plan import ImportPlan, Transfer
from modpipe.packs.jobs import Job, Member
from modpipe.packs.layout import Layout, Placement
from modpipe.packs.targets import Target
from modpipe.problems.errors import BadData
from modpipe.problems.wording import count
from modpipe.project.mappings import MISSION
from modpipe.resolution.texture import Texture

_GLOWING = 128  # any alpha from 1 to 254 is opaque and fully emissive


class ToRaw(ToPictures, frozen=True):
    is_sprite: bool

    def make(self, loader: Loader) -> list[Output | None]:
        from PIL import Image, ImageChops

        from modpipe.images.resize import resize

        parts, glows, is_sprite = [], [], self.is_sprite
        for number in range(self.material.count):
            glow, picture = self.material.glow(number, loader), self.picture(number, loader)
            image = picture.image("RGBA").copy()
            alpha = image.getchannel("A").point(ABOVE_HALF)
            if glow:
                mask = resize(glow.mask, picture.size).image()
                alpha = ImageChops.darker(alpha, mask.point(lambda value: _GLOWING if value > 127 else 255))
            image.putalpha(alpha)
            glows.append(summary_of(glow))
            parts.append((image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if is_sprite else image).tobytes())
        if is_sprite:
            parts.insert(0, struct.pack(f"<i{len(parts)}I", len(parts), *(len(part) // 4 for part in parts)))
        return [Output(b"".join(parts), tuple(glows))]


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
    return [(2 * width, 2 * height) for width, height in asset.sizes()]


def _ending(asset: Asset) -> str:
    return "raw" if asset.kind != "sprites" else "wxx" if asset.frames else "fxx"


def _place(layout: Layout, level: str, texture: Texture, asset: Asset, sizes: list[Size]) -> None:
    given, is_sprite = layout.source_sizes(texture), asset.kind == "sprites"
    if len(given) != len(sizes):
        reason = f"it has {count(len(given), 'frame')}, and the engine takes exactly {len(sizes)}"
        layout.refuse(texture, reason, "Supply as many frames as the original has.")
        return
    name = f"{asset.name.upper()}.{_ending(asset)}"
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
        Placement(name, (0, row * height, width, height) if size and asset.frames else None, name)
        for row in range(len(sizes))
    ]


def arrange(layout: Layout) -> None:
    """The engine opens one GOB in a pack, and no zip."""
    for name, job in layout.other_files().items():
        if name.lower().endswith(ARCHIVES):
            _unzip_mission(layout, job)
    gobs = _gobs(layout)
    for member in gobs[1:]:
        message = f"The engine opens only one GOB in a pack, and there are {gobs[0].name} and {member.name}."
        layout.report("cannot-pack", member.source, message, "Exclude all but the mission's GOB.")


def _unzip_mission(layout: Layout, job: Job) -> None:
    source, taken = job.members[0].source, {fold(other.members[0].name) for other in layout.jobs}
    try:
        files = zip_members(Blob.of_file(layout.mod.disk, job.inputs[0].path))
        files = [file for file in files if not any(map(is_junk, file.name.split("/")))]
        if not any(file.name.lower().endswith(".gob") for file in files):
            return
        if sum(map(len, files)) > MAX_MEMBER:
            raise BadData(f"it unpacks to more than the limit of {MAX_MEMBER >> 20} MB")
        layout.jobs.remove(job)
        for file in files:
            if fold(file.name) not in taken:  # the mod's own file wins
                layout.jobs.append(Job((Member(file.name, source, "from the mission's zip"),), file.read()))
    except BadData as error:
        message = f"{job.members[0].name} cannot be packed: {error}."
        layout.report(
            "cannot-pack", source, message, "Unzip it into the mod's folder, and move the zip away."
        )


def _gobs(layout: Layout) -> list[Member]:
    return [job.members[0] for job in layout.jobs if job.members[0].name.lower().endswith(".gob")]


def install(layout: Layout) -> list[str]:
    """The engine's menu lists only packs that hold a GOB, but it always finds loose files in `Mods/`."""
    if _gobs(layout):
        where = "Put the zip, as it is, into The Force Engine's Mods folder, and choose it in the Mods menu."
    else:
        where = (
            "Unzip the pack straight into The Force Engine's Mods folder, with no folder around its files."
        )
    assets = (texture.asset for texture in layout.scopes[MISSION].values() if texture.asset)
    version = "1.10" if all(asset.origin.lower() in STOCK_GOBS for asset in assets) else "1.22.410"
    return [
        where,
        f"In version {version} or later, choose the GPU renderer and true colour in the graphics settings.",
        "Then quit, and in settings.ini, under [Enhancements], set hdTextures, hdSprites and hdHud to true.",
    ]


def read(plan: ImportPlan) -> None:
    """The files have no sizes in them, so the originals are needed, from the pack's GOB or from the game."""
    gobs = [path for path in plan.files if path.lower().endswith(".gob")]
    source = os.path.join(plan.path, gobs[-1]) if gobs and os.path.isdir(plan.path) else plan.path
    game = (gobs and open_source(Disk(), source, plan.game_folder, "dark-forces")) or plan.game
    for match in plan.matches(r"(?P<name>[^/]+)\.(?P<ending>raw|fxx|wxx)"):
        assets = [one for one in game.find(fold(match["name"])) if _ending(one) == fold(match["ending"])]
        if not assets:
            plan.leave(match.string, "its original was not found (see --game-dir)")
            continue
        folder = assets[0].kind if len(game.find(fold(match["name"]))) > 1 else "textures"
        stem = f"{folder}/{file_stem(fold(assets[0].name))}"
        plan.add(
            f"{stem}.{_ending(assets[0])}",
            Transfer([match.string], partial(_from_raw, plan.files[match.string], assets[0], stem)),
        )


def _from_raw(file: Blob, asset: Asset, stem: str) -> dict[str, bytes]:
    """Each frame as a PNG, with a mask if any of it glows."""
    from PIL import Image

    from modpipe.images import png

    sizes, is_sprite = _wanted_sizes(asset), asset.kind == "sprites"
    position = 4 + 4 * len(sizes) if is_sprite else 0
    if file.size != position + sum(4 * width * height for width, height in sizes):
        raise BadData("it is not twice the original's size, so the engine would ignore it too")
    files = {}
    for number, size in enumerate(sizes):
        pixels = file.read(position, 4 * size[0] * size[1])
        position += len(pixels)
        image = Image.frombytes("RGBA", size, pixels)
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if is_sprite else image
        alpha, name = image.getchannel("A"), f"{stem}#{number}" if asset.frames else stem
        image.putalpha(alpha.point(ABOVE_ZERO))
        files[f"{name}.png"] = png.encode(Picture.of(image))
        if (mask := alpha.point([0] + [255] * 254 + [0])).getbbox():
            files[f"{name}_mtl.png"] = png.encode(Picture.of(mask))
    return files


TARGET = Target(
    name="tfe",
    game="dark-forces",
    formats=(),
    archives=(".zip",),
    has_levels=False,
    map_encoding="mask",
    telltale_paths=r"\.(raw|fxx|wxx)$",
    read=read,
    lay_out=lay_out,
    arrange=arrange,
    install=install,
)
