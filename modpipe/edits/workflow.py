"""A GitHub Actions workflow that checks and packs a mod, and writes its release notes."""

import json
import os
import re
from pathlib import Path

from modpipe.project.mod import Mod


def workflow_for(mod: Mod) -> tuple[str, bytes]:
    """Its path in the mod's repository, and its content. A mod in no repository is taken to become one."""
    folder = Path(mod.folder)
    root = next((one for one in (folder, *folder.parents) if (one / ".git").exists()), folder)
    name = re.sub(r"[^A-Za-z0-9_]+", "-", mod.name).strip("-") or "mod"  # GitHub renames other files
    values = {"THE_MOD": folder.relative_to(root).as_posix(), "THE_PACK": f"{name}.zip"}
    template = Path(__file__).with_suffix(".yml").read_text("utf-8")
    text = re.sub("|".join(values), lambda match: _quoted(values[match[0]]), template)
    return os.path.join(root, ".github", "workflows", f"{name}.yml"), text.encode()


def _quoted(text: str) -> str:
    """As a YAML string, in which GitHub finds no expression to evaluate."""
    return json.dumps(text.replace("${{", "${{ '${{' }}"), ensure_ascii=False)
