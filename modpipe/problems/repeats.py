"""Warnings that say the same thing about many files."""

from collections.abc import Sequence

from modpipe.problems.diagnostics import Diagnostic


def first_of_kind(diagnostics: Sequence[Diagnostic]) -> list[int]:
    """For each, the place of the first that differs only in its file and texture. Errors stay apart."""
    firsts: dict[object, int] = {}
    return [
        place if found.severity == "error" else firsts.setdefault((found.rule, _without_names(found)), place)
        for place, found in enumerate(diagnostics)
    ]


def grouped(diagnostics: Sequence[Diagnostic]) -> list[list[Diagnostic]]:
    groups: dict[int, list[Diagnostic]] = {}
    for first, found in zip(first_of_kind(diagnostics), diagnostics, strict=True):
        groups.setdefault(first, []).append(found)
    return list(groups.values())


def short_place(found: Diagnostic) -> str:
    return f"line {found.line}" if found.line else found.file.rpartition("/")[2]


def _without_names(found: Diagnostic) -> str:
    name = found.file.rpartition("/")[2].lower()
    stem = name.rpartition(".")[0]
    text = f"{found.message} {found.hint}".lower()
    for known in filter(None, (name, f"{stem}_mtl.png", stem, stem.partition("#")[0], found.texture)):
        text = _masked(text, known)
    return text


def _masked(text: str, name: str) -> str:
    """With the name left out wherever it stands as a whole word."""
    masked, *parts = text.split(name)
    for part in parts:
        is_whole = not (masked[-1:].isalnum() or part[:1].isalnum())
        masked += ("_" if is_whole else name) + part
    return masked
