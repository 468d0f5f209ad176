"""Texture mods for classic games: resolve, check, build, preview, export and pack.

Each name is imported when first used, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from modpipe.version import __version__ as __version__

if TYPE_CHECKING:
    from modpipe.builder.run import build as build
    from modpipe.changes import Change as Change
    from modpipe.checks.run import check as check
    from modpipe.diagnostics import Diagnostic as Diagnostic
    from modpipe.differ.run import Difference as Difference
    from modpipe.differ.run import diff as diff
    from modpipe.errors import ModpipeError as ModpipeError
    from modpipe.exporter.run import Exported as Exported
    from modpipe.exporter.run import export as export
    from modpipe.images.palette import Palette as Palette
    from modpipe.images.picture import Picture as Picture
    from modpipe.looks.look import Look as Look
    from modpipe.manifest import Manifest as Manifest
    from modpipe.manifest import to_json as to_json
    from modpipe.packer.run import Packed as Packed
    from modpipe.packer.run import pack as pack
    from modpipe.previewer.run import preview as preview
    from modpipe.previewer.static import SavedPreview as SavedPreview
    from modpipe.previewer.static import save_preview as save_preview
    from modpipe.resolver.explanation import Explanation as Explanation
    from modpipe.resolver.explanation import explain as explain
    from modpipe.resolver.report import Resolved as Resolved
    from modpipe.resolver.report import resolve as resolve
    from modpipe.scaffold import init as init
    from modpipe.settings import Options as Options
    from modpipe.watcher.run import Update as Update
    from modpipe.watcher.run import watch as watch
else:
    _MODULES = {
        "builder.run": ["build"],
        "changes": ["Change"],
        "checks.run": ["check"],
        "diagnostics": ["Diagnostic"],
        "differ.run": ["Difference", "diff"],
        "errors": ["ModpipeError"],
        "exporter.run": ["Exported", "export"],
        "images.palette": ["Palette"],
        "images.picture": ["Picture"],
        "looks.look": ["Look"],
        "packer.run": ["Packed", "pack"],
        "previewer.run": ["preview"],
        "previewer.static": ["SavedPreview", "save_preview"],
        "manifest": ["Manifest", "to_json"],
        "resolver.explanation": ["Explanation", "explain"],
        "resolver.report": ["Resolved", "resolve"],
        "scaffold": ["init"],
        "settings": ["Options"],
        "watcher.run": ["Update", "watch"],
    }
    _HOMES = {name: module for module, names in _MODULES.items() for name in names}
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'modpipe' has no attribute {name!r}")
        return getattr(import_module(f"modpipe.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
