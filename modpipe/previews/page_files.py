"""The page's own files, as they ship and as one script for browsers that open them from disk."""

import os
import re

FOLDER = os.path.join(os.path.dirname(__file__), "page")

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w-]+\.js)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) ([\w$]+))", re.MULTILINE)


def read(name: str) -> str:
    with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
        return file.read()


def policy(sources: str) -> str:
    """A Content-Security-Policy: nothing inline, and nothing from anywhere but `sources`."""
    allowed = "; ".join(f"{kind}-src {sources}" for kind in ("script", "style", "img", "connect"))
    return f"default-src 'none'; {allowed}; base-uri 'none'; form-action 'none'"


def joined_script(entry: str = "main.js") -> str:
    """Browsers refuse modules from `file:`, so each becomes a function that returns its exports.

    The modules keep to `import { a, b } from "./x.js";` and `export` before a declaration, with no cycles.
    """
    parts: dict[str, str] = {}

    def add(name: str) -> None:
        source = read(name)
        for _, needed in _IMPORT.findall(source):
            if needed not in parts:
                add(needed)
        body = _EXPORT.sub(r"\1", _IMPORT.sub(r'const \1 = modules["\2"];', source))
        exports = ", ".join(exported for _, exported in _EXPORT.findall(source))
        parts[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'

    add(entry)
    return '"use strict";\nconst modules = {};\n' + "".join(parts.values())
