"""Texture mods for classic games: resolve, check, build, preview, export and pack.

Each name is imported when first used, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from modpipe.version import __version__ as __version__

if TYPE_CHECKING:
    from modpipe.builds.build import build as build
    from modpipe.builds.changes import Change as Change
    from modpipe.builds.watch import Update as Update
    from modpipe.builds.watch import watch as watch
    from modpipe.edits.assign import Assigned as Assigned
    from modpipe.edits.assign import assign as assign
    from modpipe.edits.init import init as init
    from modpipe.edits.lock import Locked as Locked
    from modpipe.edits.lock import lock as lock
    from modpipe.edits.upscaling.upscale import Upscaled as Upscaled
    from modpipe.edits.upscaling.upscale import upscale as upscale
    from modpipe.exports.export import Exported as Exported
    from modpipe.exports.export import export as export
    from modpipe.images.palette import Palette as Palette
    from modpipe.images.picture import Picture as Picture
    from modpipe.materials.looks.look import Look as Look
    from modpipe.packs.imports.importing import Imported as Imported
    from modpipe.packs.imports.importing import import_pack as import_pack
    from modpipe.packs.pack import Packed as Packed
    from modpipe.packs.pack import pack as pack
    from modpipe.previews.preview import preview as preview
    from modpipe.previews.static import SavedPreview as SavedPreview
    from modpipe.previews.static import save_preview as save_preview
    from modpipe.problems.diagnostics import Diagnostic as Diagnostic
    from modpipe.problems.errors import ModpipeError as ModpipeError
    from modpipe.project.settings import Options as Options
    from modpipe.reports.check import check as check
    from modpipe.reports.diff import Difference as Difference
    from modpipe.reports.diff import diff as diff
    from modpipe.reports.explain import explain as explain
    from modpipe.reports.resolve import Resolved as Resolved
    from modpipe.reports.resolve import resolve as resolve
    from modpipe.resolution.explanation import Explanation as Explanation
    from modpipe.resolution.manifest import Manifest as Manifest
    from modpipe.resolution.manifest import to_json as to_json
else:
    _MODULES = {
        "builds.build": ["build"],
        "builds.changes": ["Change"],
        "builds.watch": ["Update", "watch"],
        "edits.assign": ["Assigned", "assign"],
        "edits.init": ["init"],
        "edits.lock": ["Locked", "lock"],
        "edits.upscaling.upscale": ["Upscaled", "upscale"],
        "exports.export": ["Exported", "export"],
        "images.palette": ["Palette"],
        "images.picture": ["Picture"],
        "materials.looks.look": ["Look"],
        "packs.imports.importing": ["Imported", "import_pack"],
        "packs.pack": ["Packed", "pack"],
        "previews.preview": ["preview"],
        "previews.static": ["SavedPreview", "save_preview"],
        "problems.diagnostics": ["Diagnostic"],
        "problems.errors": ["ModpipeError"],
        "project.settings": ["Options"],
        "reports.check": ["check"],
        "reports.diff": ["Difference", "diff"],
        "reports.explain": ["explain"],
        "reports.resolve": ["Resolved", "resolve"],
        "resolution.explanation": ["Explanation"],
        "resolution.manifest": ["Manifest", "to_json"],
    }
    _HOMES = {name: module for module, names in _MODULES.items() for name in names}
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'modpipe' has no attribute {name!r}")
        return getattr(import_module(f"modpipe.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
