"""Animations, which are spelled out in names: `+0name` to `+9name`, or `+aname` to `+jname` when toggled."""

from collections.abc import Iterable

FRAME_SECONDS = 0.2

Chain = tuple[str, bool]  # the rest of the name, and whether it is the alternate sequence

_FRAMES = ("0123456789", "abcdefghij")


def chain_of(name: str) -> Chain | None:
    """The sequence that a folded name belongs to."""
    if len(name) > 1 and name[0] == "+" and name[1] in "".join(_FRAMES):
        return name[2:], name[1].isalpha()
    return None


def chains(names: Iterable[str]) -> dict[Chain, list[str]]:
    """Folded names by sequence, in playing order."""
    found: dict[Chain, list[str]] = {}
    for name in sorted({name for name in names if name.startswith("+")}):
        if chain := chain_of(name):
            found.setdefault(chain, []).append(name)
    return found


def faults(names: Iterable[str]) -> list[str]:
    """What would stop QuakeSpasm and Ironwail from loading a map with these folded names."""
    names = sorted(set(names))
    found = [f"{name} has no frame number" for name in names if name[0] == "+" and not chain_of(name)]
    for (rest, alternate), frames in chains(names).items():
        due = [f"+{frame}{rest}" for frame in _FRAMES[alternate] if frame < frames[-1][1]]
        found += [f"{name} is missing" for name in due if name not in frames]
    return found
