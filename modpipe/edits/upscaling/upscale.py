"""`upscale`: enlarged copies of what is still stock, as the start of a hi-res pack."""

import os
from collections.abc import Sequence
from typing import Unpack

from modpipe.edits.init import init
from modpipe.edits.upscaling.folder import UpscaleFolder
from modpipe.edits.upscaling.plan import UpscalePlan
from modpipe.edits.upscaling.run import Upscaled as Upscaled
from modpipe.edits.upscaling.run import UpscaleRun
from modpipe.edits.upscaling.upscaler import Upscaler
from modpipe.files.cache import cache_folder, digest
from modpipe.files.disk import leads_into
from modpipe.files.locks import turn_at
from modpipe.files.workers import Progress
from modpipe.packs.stack import open_mod
from modpipe.problems.errors import ModpipeError, cause, needing_memory
from modpipe.project.mod import Mod
from modpipe.project.paths import folder_meant
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.sources import Sources

MAX_SCALE = 32
DEFAULT_TIMEOUT = 300


def upscale(
    mod: StrPath = ".",
    names: Sequence[str] = (),
    *,
    level: str | int | None = None,
    scale: int | None = None,
    command: str | None = None,
    through: StrPath | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Upscaled:
    """Adds enlarged copies of the textures that are still stock. No file that is there is touched.

    `command` runs an upscaler, with `{in}` and `{out}` for its folders. With `through`, the pictures are left
    in that folder for one, and a second call takes its results. Without `scale`, their size is kept.
    """
    if command is not None and through is not None:
        raise ModpipeError("--with and --through exclude each other.", "Leave one of them out.")
    if scale is not None and not 2 <= scale <= MAX_SCALE:
        raise ModpipeError(f"{scale} is no scale.", f"Choose a whole number from 2 to {MAX_SCALE}.")
    upscaler = None if command is None else Upscaler(command, timeout)
    folder = os.path.abspath(folder_meant(mod))
    if through is not None and leads_into(os.fspath(through), folder):
        raise ModpipeError(f"{os.fspath(through)} lies inside the mod.", "Choose a folder beside it.")
    names = [names] if isinstance(names, str) else names
    try:
        with needing_memory("upscaling"), turn_at(folder):
            opened, plan = _planned(folder, names, level, options)
            run = UpscaleRun(opened, plan, scale, progress)
            if upscaler:
                code = digest((os.fsencode(folder), os.fsencode(command or ""))).hex()
                run.with_upscaler(upscaler, cache_folder(f"upscale-{code}"))
            else:
                run.collect(None if through is None else UpscaleFolder(os.path.abspath(through)))
            return run.result()
    except OSError as error:
        hint = "Check that there is space and that you may write there. A second run goes on from here."
        raise ModpipeError(f"Cannot write {error.filename or folder}: {cause(error)}.", hint) from None


def _planned(
    folder: str, names: Sequence[str], level: str | int | None, options: Options
) -> tuple[Mod, UpscalePlan]:
    """A mod that is not there yet is started as `init` does it."""
    if is_new := not os.path.lexists(folder):
        os.makedirs(folder)
    try:
        mod = open_mod(folder, options)
        plan = UpscalePlan(Sources(mod), names, level)
    except ModpipeError:
        if is_new:
            os.rmdir(folder)
        raise
    if is_new:
        init(folder, **options)
    return mod, plan
