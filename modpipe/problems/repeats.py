"""Warnings that say the same thing about many files."""

import re
from collections.abc import Iterable

from modpipe.problems.diagnostics import Diagnostic


def grouped(diagnostics: Iterable[Diagnostic]) -> list[list[Diagnostic]]:
    """Those that differ only in their file and texture come together. Errors stay apart."""
    groups: dict[object, list[Diagnostic]] = {}
    for number, found in enumerate(diagnostics):
        key = number if found.severity == "error" else (found.rule, _without_names(found))
        groups.setdefault(key, []).append(found)
    return list(groups.values())


def short_place(found: Diagnostic) -> str:
    return f"line {found.line}" if found.line else found.file.rpartition("/")[2]


def _without_names(found: Diagnostic) -> tuple[str, ...]:
    name = found.file.rpartition("/")[2].lower()
    stem = name.rpartition(".")[0]
    names = {name, stem, stem.partition("#")[0], f"{stem}_mtl.png", found.texture}
    words = re.findall(r"[^\s\"`(),:]+", f"{found.message} {found.hint}".lower().replace(name, "_"))
    return tuple("_" if word.removesuffix(".") in names else word for word in words)
