"""`build`: the main job."""

import os
from typing import Unpack

from modpipe.builds.up_to_date import UpToDate
from modpipe.files.output_folder import OutputFolder
from modpipe.files.workers import Progress
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.manifest import Manifest


def build(
    mod: StrPath, out: StrPath, *, progress: Progress | None = None, **options: Unpack[Options]
) -> Manifest:
    """Resolves every level, and writes emissive maps and `manifest.json` into `out`."""
    folder = OutputFolder(os.fspath(out), "build")
    up_to_date = UpToDate(mod, folder, options)
    if manifest := up_to_date.unchanged_manifest():
        return manifest
    from modpipe.builds.builder import Builder  # importing it takes longer than finding a small mod unchanged

    return Builder(mod, folder, options, up_to_date).run(progress).manifest
