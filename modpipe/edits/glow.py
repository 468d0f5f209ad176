"""Setting one texture's emissive rule."""

import glob
import os

from modpipe.edits.edit import Edit
from modpipe.files.text import fold
from modpipe.project import settings
from modpipe.project.mod import Mod
from modpipe.project.settings import GlowRule
from modpipe.project.settings_document import SettingsDocument


def rule_name(mod: Mod, key: str) -> str:
    """As the settings spell it. A new one is escaped, or `*water1` would be a pattern for other names too."""
    escaped = glob.escape(key)
    spellings = {fold(name): name for name in mod.settings.emissive}
    return spellings.get(key) or spellings.get(escaped) or escaped


def glow_edit(mod: Mod, key: str, rule: GlowRule | None) -> Edit:
    """None removes the texture's own rule."""
    path = mod.settings_path or os.path.join(mod.folder, settings.FILE_NAME)
    return Edit(mod.folder, path, SettingsDocument, {rule_name(mod, key): rule})
