"""Problems as values, and the rules that name them."""

from collections.abc import Collection, Iterable
from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning", "info"]

RULES: dict[str, Severity] = {
    # The mapping file
    "unreadable-mappings": "error",
    "misnamed-mappings": "warning",
    "not-a-mod": "warning",
    "no-mappings": "info",
    "ignored-line": "warning",
    "outside-section": "info",
    "unknown-section": "warning",
    "duplicate": "warning",
    "absolute-path": "warning",
    # Finding files
    "missing-file": "error",
    "missing-folder": "warning",
    "frame-gap": "error",
    "case-mismatch": "warning",
    "shadowed-file": "warning",
    "unused-file": "warning",
    "also-same-named": "info",
    "untrusted-path": "warning",
    "unreadable-folder": "error",
    # Images
    "broken-image": "error",
    "flawed-image": "warning",
    "wrong-extension": "warning",
    "frame-size": "warning",
    "seam": "warning",
    "fringe": "warning",
    # Emissive maps
    "no-emissive": "info",
    "ambiguous-colour": "info",
    "lost-glow": "warning",
    "unused-rule": "warning",
    "rule-needs-data": "warning",
    # Against game data
    "damaged-data": "error",
    "odd-data": "warning",
    "no-palette": "error",
    "stale-lock": "warning",
    "needs-game": "error",
    "unknown-texture": "warning",
    "unknown-level": "warning",
    "for-other-maps": "info",
    "not-in-level": "warning",
    "too-few-frames": "error",
    "extra-frames": "warning",
    "still-for-animation": "error",
    "animation-for-still": "error",
    "partial-animation": "warning",
    "overridden-by-pog": "warning",
    "wrong-shape": "warning",
    "lost-transparency": "warning",
    # Doom maps
    "node-format": "info",
    "node-limit": "warning",
    "missing-nodes": "warning",
    "damaged-nodes": "error",
    # Terrain sheets
    "bad-terrain": "error",
    "leftover-pixels": "warning",
    # Export and pack
    "no-match": "error",
    "kept-edit": "warning",
    "cannot-write": "error",
    "cannot-upscale": "error",
    "cannot-pack": "error",
    "pack-note": "warning",
    "left-out": "warning",
    "ships-game-art": "warning",
}


class Diagnostic(Struct, frozen=True, gc=False):
    """One problem. `texture` is the texture it concerns, where there is just one."""

    rule: str
    severity: Severity
    file: str
    line: int | None
    message: str
    hint: str
    texture: str | None = None


def diagnose(
    rule: str, file: str, message: str, hint: str, line: int | None = None, texture: str | None = None
) -> Diagnostic:
    return Diagnostic(rule, RULES[rule], file, line, message, hint, texture)


def tidy(diagnostics: Iterable[Diagnostic], ignore: Collection[str] = ()) -> list[Diagnostic]:
    """Each problem once, in a fixed order, without the silenced rules."""
    unique: dict[tuple[str, int, str, str], Diagnostic] = {}
    for found in diagnostics:
        if found.rule not in ignore:
            unique.setdefault((found.file, found.line or 0, found.rule, found.message), found)
    return [unique[key] for key in sorted(unique)]


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(found.severity == "error" for found in diagnostics)


def broken_image(file: str, reason: object, texture: str | None = None) -> Diagnostic:
    message = f"{file.rpartition('/')[2]} cannot be used: {reason}."
    hint = "Save it again from your paint program, as dds, png or tga."
    return diagnose("broken-image", file, message, hint, texture=texture)
