"""One run of `upscale`: from the planned pictures to files in the mod."""

import os
import shutil
from contextlib import suppress
from functools import partial

from msgspec import Struct
from PIL import Image

from modpipe.edits.upscaling.folder import INPUTS, UpscaleFolder
from modpipe.edits.upscaling.plan import Addition, UpscalePlan
from modpipe.edits.upscaling.upscaler import Upscaler
from modpipe.files.cache import Cache
from modpipe.files.editing import add_file
from modpipe.files.workers import Progress, each
from modpipe.files.writing import create_file, remove_temporaries
from modpipe.images import png
from modpipe.images.channels import SUFFIX_OF_ENCODING
from modpipe.images.picture import check_size
from modpipe.materials.emissive.masks import fit_mask
from modpipe.materials.emissive.methods import Glow, export_tag
from modpipe.materials.enlarging import Enlarging
from modpipe.materials.loader import Loader
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData
from modpipe.problems.wording import listed
from modpipe.project.mod import Mod
from modpipe.resolution.image_folders import emissive_map_beside

_DEFAULT_SCALE = 4


class Upscaled(Struct, frozen=True, kw_only=True):
    """`added` are the new pictures' paths, and `kept` counts the textures that had a replacement already.

    `waiting` are the textures for which the upscaler has not yet given a picture.
    """

    added: list[str]
    kept: int
    waiting: list[str]
    diagnostics: list[Diagnostic]


class _JobResult(Struct):
    """Of one job. `sent` has the codes of the pictures that are with the upscaler."""

    added: list[str] = []
    sent: list[str] = []
    problem: Diagnostic | None = None


class UpscaleRun:
    def __init__(self, mod: Mod, plan: UpscalePlan, scale: int | None, progress: Progress | None) -> None:
        self._mod = mod
        self._plan = plan
        self._scale = scale
        self._progress = progress
        self._cache = Cache(mod.folder)
        self._added: list[str] = []
        self._problems = list(plan.problems)
        self._waiting = [(job, _JobResult()) for job in plan.jobs]

    def result(self) -> Upscaled:
        problems = [outcome.problem for _, outcome in self._waiting if outcome.problem]
        report = self._mod.report(self._problems, problems)
        return Upscaled(
            added=sorted(self._added),
            kept=self._plan.kept,
            waiting=self._waiting_keys(),
            diagnostics=[one for one in report if one.severity == "error"],  # the rest is for `check`
        )

    def collect(self, folder: UpscaleFolder | None, label: str = "Enlarging") -> None:
        """Adds each texture whose pictures can all be had, and sends the others' into the folder."""
        jobs = [job for job, _ in self._waiting]
        for path in {os.path.dirname(addition.stem) for job in jobs for addition in job}:
            remove_temporaries(path)
        # Freeing one large block makes glibc reuse memory for pictures, which saves a tenth of the time.
        bytes(16 << 20)
        outcomes = each(lambda job: self._do(job, folder), jobs, self._progress, label, self._weight)
        self._added += [path for outcome in outcomes for path in outcome.added]
        self._problems += [one.problem for one in outcomes if one.problem and not one.sent]
        self._waiting = [(job, one) for job, one in zip(jobs, outcomes, strict=True) if one.sent]

    def with_upscaler(self, upscaler: Upscaler, path: str) -> None:
        """Results stay in `path` until all is done, so that a second run need not make them again."""
        shutil.rmtree(os.path.join(path, INPUTS), ignore_errors=True)
        folder = UpscaleFolder(path)
        self.collect(folder, "Preparing")
        failure = ""
        if sent := {code for _, outcome in self._waiting for code in outcome.sent}:
            folder.discard_results(sent)  # they are unusable, and an upscaler may skip what is there

            def count_results() -> int:
                folder.scan()
                done = folder.count_results(sent)
                if self._progress:
                    self._progress("Upscaling", done, len(sent))
                return done

            failure = upscaler.run(folder.inputs, folder.outputs, count_results)
            folder.scan()
            self.collect(folder, "Finishing")
        if keys := self._waiting_keys():
            message = f"{failure or 'The upscaler left pictures out.'} Still to do: {listed(keys)}."
            hint = "What it finished is kept. Run the same command again to go on."
            self._problems.append(
                diagnose("cannot-upscale", self._mod.shown(self._mod.folder), message, hint)
            )
        else:
            shutil.rmtree(path, ignore_errors=True)

    def _waiting_keys(self) -> list[str]:
        return [job[-1].item.key for job, _ in self._waiting]

    def _weight(self, job: list[Addition]) -> int:
        with suppress(BadData):
            width, height = job[-1].item.asset.size() if job[-1].item.asset else (0, 0)
            return (16 + 2 * len(job)) * width * height * (self._scale or _DEFAULT_SCALE) ** 2
        return 0

    def _do(self, job: list[Addition], folder: UpscaleFolder | None) -> _JobResult:
        loader, outcome = Loader(self._cache), _JobResult()
        files: list[dict[str, bytes]] = []
        for addition in job:
            item = addition.item
            try:
                picture = item.material.picture(addition.frame, loader)
                glow = item.material.glow(addition.frame, loader)
            except BadData as error:
                return _JobResult(problem=self._mod.relative(item.blame(error)))
            enlarging = Enlarging(picture, tiles=not item.material.sprite, keyed=item.material.keyed)
            try:
                enlarged = folder.result(enlarging.source) if folder else enlarging.source
                if enlarged and not outcome.sent:
                    files.append(self._files(addition.stem, enlarging, enlarged, glow))
            except BadData as error:
                hint = "Try a smaller scale." if not folder else "Enlarge the picture again, as a PNG."
                message = f"{item.key} was not added: {error}."
                shown = self._mod.shown(f"{addition.stem}.png")
                outcome.problem = diagnose("cannot-upscale", shown, message, hint, texture=item.key)
                if not folder:
                    return outcome
                enlarged = None
            if folder and not enlarged:
                outcome.sent.append(folder.send(os.path.basename(addition.stem), enlarging.source))
        for addition, contents in () if outcome.sent else zip(job, files, strict=True):
            if _add(contents):
                outcome.added.append(f"{addition.stem}.png")
        return outcome

    def _files(
        self, stem: str, enlarging: Enlarging, enlarged: Image.Image, glow: Glow | None
    ) -> dict[str, bytes]:
        """The map, marked as modpipe's own, serves wherever the game is absent. The picture comes last."""
        size = enlarging.size_at(self._scale or enlarging.scale_of(enlarged) or _DEFAULT_SCALE)
        check_size(*size)
        picture, files = enlarging.picture(enlarged, size), {}
        if glow and glow.pixels and not emissive_map_beside(self._mod.disk, *os.path.split(stem)):
            mask = fit_mask(enlarging.glow(glow.mask, size), picture)
            drawn = Glow(glow.method, mask).map(self._mod.encoding, lambda: picture)
            files[f"{stem}{SUFFIX_OF_ENCODING[self._mod.encoding]}.png"] = png.encode(
                drawn, export_tag(drawn)
            )
        return files | {f"{stem}.png": png.encode(picture)}


def _add(files: dict[str, bytes]) -> bool:
    """Whether the last of them, the picture, was new. It is looked for again, since upscaling takes long."""
    if os.path.lexists(list(files)[-1]):
        return False
    for path, data in files.items():
        os.makedirs(os.path.dirname(path), exist_ok=True)
        add_file(path, partial(create_file, data=data))
    return True
