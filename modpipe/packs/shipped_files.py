"""Adding the mod's other files to a layout, with those of its bases if the pack is merged."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from modpipe.files.text import fold
from modpipe.images.info import ImageInfo
from modpipe.images.names import file_stem
from modpipe.materials.loader import InputFile
from modpipe.packs.extra_files import GAMES, UNUSED, ExtraFiles
from modpipe.packs.jobs import Job, Member
from modpipe.packs.layout import Layout
from modpipe.packs.other_maps import lone_maps, report_unused_maps
from modpipe.packs.useful_files import FOR_PLAYER, is_document
from modpipe.resolution.resolution import Resolution


def add_extra_files(layout: Layout, out: str) -> ExtraFiles:
    mod, level = layout.mod, layout.options.level
    used = {file.path for job in layout.jobs for file in job.inputs}
    if mod.mappings_path and any(job.members[0].source == mod.mappings_file for job in layout.jobs):
        used.add(mod.mappings_path)
    reasons = dict.fromkeys(layout.resolution.files, f"not used in {level}" if level else UNUSED)
    reasons |= dict.fromkeys(report_unused_maps(layout), "a map that the engine cannot use")
    reasons |= {file.path: GAMES for texture in layout.stock.values() for file in texture.files}
    reasons[out] = "the pack itself"
    extras = find_extra_files(layout.resolution, layout.options.merge, used, reasons)
    layout.problems += extras.problems
    for extra in extras.shipped:
        source, stamp = mod.shown(extra.path), mod.disk.stamp(extra.path)
        file = InputFile(extra.path, source, "", ImageInfo(None))
        member = Member(layout.root + extra.name, source, extra.why)
        layout.jobs.append(Job((member,), file, stamp[0] if stamp else 0))
    return extras


def find_extra_files(
    resolution: Resolution, merge: bool, used: Collection[str], reasons: Mapping[str, str] = {}
) -> ExtraFiles:
    """Each base's readme and licence get a folder. Of two files for the game, the higher layer's wins."""
    mod = resolution.mod
    reasons = {
        **reasons,
        **dict.fromkeys(lone_maps(resolution), "a map without its picture"),
        **{base.path: "a base" for base in mod.bases},
    }
    extras = ExtraFiles(mod, used, reasons)
    taken = {fold(extra.name) for extra in extras.shipped}
    for base in mod.bases if merge else ():
        found = ExtraFiles(base, used, reasons)
        extras.problems += [problem for problem in found.problems if problem.severity == "error"]
        for extra in found.shipped:
            if is_document(extra.name) or extra.why == FOR_PLAYER:
                extra = replace(extra, name=f"licences/{file_stem(base.name)}/{extra.name}")
            if fold(extra.name) not in taken:
                taken.add(fold(extra.name))
                extras.shipped.append(extra)
    return extras
