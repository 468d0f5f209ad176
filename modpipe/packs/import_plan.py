"""What each file of a pack becomes in the mod. A target's `read` fills this in."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from msgspec import Struct

from modpipe.files.ownership import PACK_RECORD
from modpipe.files.text import fold
from modpipe.games.protocol import Game
from modpipe.images import png, read
from modpipe.images.names import file_stem
from modpipe.images.other_formats import decode_other
from modpipe.packs.contents import PackContents
from modpipe.problems.errors import BadData

IMAGES = (".tga", ".png", ".jpg", ".jpeg", ".pcx", ".webp", ".dds")  # in the order that engines try them
IMAGE = rf"(?P<stem>[^/]+)\.(?:{'|'.join(ending[1:] for ending in IMAGES)})"
ROOT = r"(?P<root>(?:.*?/)??)"  # whatever folders lie around the layout

Make = Callable[[], Mapping[str, bytes]]  # by path in the mod, the content of files; raises `BadData`


class Installation(Struct, frozen=True):
    """A game without data has no folder."""

    game: Game
    folder: str | None


class Transfer(Struct, frozen=True, gc=False):
    """Files for the mod, made from `sources` in the pack. Of two for one place, the higher `rank` wins."""

    sources: Sequence[str]
    make: Make
    rank: tuple[int, ...] = ()
    is_texture: bool = True


class ImportPlan:
    """A file that no target takes comes along under its own path, if the game or a player has use for it."""

    def __init__(
        self, contents: PackContents, edition: str | None, find_game: Callable[[], Installation]
    ) -> None:
        self.path = contents.path
        self.files = contents.files
        self.inner_archives = contents.opened
        self.edition = edition
        self.roots = {"", *contents.opened}  # the folders of the pack that stand for the mod's own
        self.transfers: dict[str, Transfer] = {}  # by folded path in the mod; an image's has no extension
        self.lines: dict[str, str] = {}  # of the mapping file: a file's stem for each texture
        self.left_out = dict(contents.refused)  # by path in the pack, the reason
        self.taken: set[str] = set()
        self._find_game = cache(find_game)

    @property
    def game(self) -> Game:
        """It is looked for only when a target asks."""
        return self._find_game().game

    @property
    def game_folder(self) -> str | None:
        return self._find_game().folder

    @cached_property
    def is_ours(self) -> bool:
        """Whether modpipe made the pack."""
        return any(path.endswith(PACK_RECORD) for path in self.files)

    def matches(self, pattern: str) -> Iterator[re.Match[str]]:
        """The files not yet dealt with whose path fits, in any letter case and inside any folders."""
        fits = re.compile(ROOT + pattern, re.IGNORECASE | re.DOTALL).fullmatch
        for path in self.files:
            if path not in self.taken and path not in self.left_out and (match := fits(path)):
                self.roots.add(match["root"])
                yield match

    def add_image(self, source: str, stem: str, rank: int = 0) -> None:
        """A format that modpipe does not read becomes PNG."""
        ending = posixpath.splitext(source)[1].lower()

        def make() -> Mapping[str, bytes]:
            data = self.files[source].read()
            try:
                return {f"{stem}.{read.probe(data, source).format}": data}
            except BadData:
                if not (picture := decode_other(data)):
                    raise
                return {f"{stem}.png": png.encode(picture)}

        order = IMAGES.index(ending) if ending in IMAGES else len(IMAGES)
        self.add(stem, Transfer([source], make, (rank, -order)))

    def add_named(self, source: str, name: str, rank: int = 0) -> str:
        """For a texture that only a line of the mapping file can name. Returns the stem of its file."""
        plain = re.sub(r"[^a-z0-9_+-]+", " ", fold(name)).strip()
        if name not in self.lines:
            taken = f"textures/{plain}" in self.transfers
            self.lines[name] = file_stem(f"{plain} {len(self.lines)}" if taken else plain)
        self.add_image(source, f"textures/{self.lines[name]}", rank)
        return f"textures/{self.lines[name]}"

    def add_copy(self, source: str, name: str, *, is_texture: bool = False) -> None:
        self.add(name, Transfer([source], lambda: {name: self.files[source].read()}, (), is_texture))

    def add(self, place: str, transfer: Transfer) -> None:
        """On equal rank the later wins."""
        self.taken.update(transfer.sources)
        if rival := self.transfers.get(fold(place)):
            loser, transfer = (transfer, rival) if rival.rank > transfer.rank else (rival, transfer)
            if loser.sources != transfer.sources:
                self.leave(loser.sources[0], "another file in the pack takes its place")
        self.transfers[fold(place)] = transfer

    def weight(self, transfer: Transfer) -> int:
        """Roughly the memory that it needs."""
        return 4 * sum(self.files[source].size for source in transfer.sources)

    def leave(self, source: str, why: str) -> None:
        self.left_out.setdefault(source, why)
