"""Which base game and which mission a mod or a source means."""

import os
from collections.abc import Iterator

from modpipe.files.disk import Disk, folders_up
from modpipe.files.text import fold
from modpipe.games.descent import (
    ART_FILES,
    LEVEL_FILES,
    MISSION_FILES,
    data_folders,
    mission_folders,
    stem,
)
from modpipe.games.descent.base_game import D1, D2, D2_DEMO, RELEASES, BaseGame, Release
from modpipe.games.descent.game import DescentGame
from modpipe.games.descent.hog import hog_entries
from modpipe.games.descent.mission import Mission, read_mission, unlisted_mission
from modpipe.games.descent.pig import is_d2_pig
from modpipe.games.mounts import GameFile, Mounts
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData
from modpipe.problems.wording import listed

_D1_FILES = (".msn", ".rdl", ".sdl", ".dtx", ".pg1")
_FOLDERS_UP = 4  # from mods/NAME/missions to the game folder

Files = dict[str, GameFile]  # by folded name; in `a | b`, b's files win


def game_for_mod(disk: Disk, game_folder: str, mod_folder: str) -> DescentGame | None:
    name = fold(os.path.basename(mod_folder))
    data = _folder_files(disk, *data_folders(disk, game_folder))
    problems = data.problems
    installed = [release for release in RELEASES if release.is_among(data)]
    own: Files = _folder_files(disk, *mission_folders(disk, mod_folder))
    if installed and mod_folder == game_folder and len(_missions(own)) != 1:
        own = {}  # the game's collection of missions, none of them the mod's
    listing, files = _mod_mission(disk, game_folder, name, own, problems)
    if listing:
        fitting = [release for release in installed if release.generation == _generation(listing.name)]
        base = (
            BaseGame(fitting[0], data) if fitting else BaseGame(_retail(listing.name), Mounts(disk, problems))
        )
        if installed and not fitting:
            message = f"{listing.name} is a mission for {base.title}, whose data is not in the game folder."
            hint = "Put that game's files there, or name their folder with --game-dir."
            problems.append(diagnose("odd-data", listing.path, message, hint))
        game = _mission_game(base, listing, files)
    elif installed:
        base = BaseGame(D1 if name == "descent" and D1 in installed else installed[0], data)
        campaign = base.campaign()
        if mod_folder != game_folder:
            base.files |= own | _hog_files(own.get(f"{name}.hog"), disk, problems)
        game = DescentGame(base, campaign)
    else:
        return None
    game.hires_folder = disk.folder(game_folder, "textures", f"d{base.generation}")
    return game


def _mod_mission(
    disk: Disk, game_folder: str, name: str, own: Files, problems: list[Diagnostic]
) -> tuple[GameFile | None, Files]:
    """The mod's mission file, and the files among which its levels lie."""
    if not any(stem(file) == name for file in _missions(own)):
        for parts in (("missions",), ("missions", "single")):
            for extension in MISSION_FILES:
                if path := disk.file(game_folder, *parts, name + extension):
                    return GameFile.on_disk(disk, path), _folder_files(disk, os.path.dirname(path)) | own
    return _choose(_missions(own), own, name, problems), own


def _missions(files: Files) -> list[str]:
    return sorted(name for name in files if name.endswith(MISSION_FILES) and name != "d2.mn2")


def _choose(names: list[str], files: Files, wanted: str, problems: list[Diagnostic]) -> GameFile | None:
    """The file called `wanted`, else the first."""
    if not names:
        return None
    named = [name for name in names if stem(name) == wanted]
    chosen = files[(named or names)[0]]
    if len(names) > 1 and not named:
        message = f"Of {listed(names)}, only {chosen.name} is read."
        hint = "Give the one you mean the name of the folder or zip that holds it."
        problems.append(diagnose("odd-data", chosen.path, message, hint))
    return chosen


def _generation(name: str) -> int:
    return 1 if fold(name).endswith(_D1_FILES) else 2


def _retail(name: str) -> Release:
    return D1 if _generation(name) == 1 else D2


def _listed_mission(listing: GameFile, problems: list[Diagnostic]) -> Mission:
    mission = listing.read(read_mission, problems) or Mission()
    for line, key in mission.miscounts:
        message = f"{key} does not give the number of level files that follow it."
        problems.append(diagnose("odd-data", listing.path, message, "Correct the number or the list.", line))
    return mission


def _mission_game(base: BaseGame, listing: GameFile, files: Files) -> DescentGame:
    hog = files.get(f"{stem(listing.name)}.hog")
    base.files |= files | _hog_files(hog, base.files.disk, base.problems)
    game = DescentGame(base, _listed_mission(listing, base.problems), listing.path)
    game.mission_files = [file.path for file in (listing, hog) if file]
    return game


def _folder_files(disk: Disk, *folders: str) -> Mounts:
    files = Mounts(disk)
    files.mount_loose(path for folder in folders for path in disk.files(folder, ""))
    return files


def _hog_files(hog: GameFile | None, disk: Disk, problems: list[Diagnostic]) -> Mounts:
    files = Mounts(disk, problems)
    if hog:
        files.mount_archive(hog, hog_entries)
    return files


class SourceOpener:
    """Something to export: a file with the files around it, or all the files of a folder or zip."""

    def __init__(self, disk: Disk, path: str, game_folder: str | None) -> None:
        self._disk = disk
        self._path = path
        self._game_folder = game_folder
        self._problems: list[Diagnostic] = []

    def open_folder(self) -> DescentGame | None:
        data = _folder_files(self._disk, *data_folders(self._disk, self._path))
        missions = _folder_files(self._disk, *mission_folders(self._disk, self._path))
        return self._open_game(data) or self._open_collection(missions)

    def open_zip(self) -> DescentGame | None:
        from modpipe.files.zips import zip_members

        archive = GameFile.on_disk(self._disk, self._path)
        try:
            blobs = zip_members(archive.open())
        except BadData:
            return None  # nothing says that it is Descent's
        members = (archive.member(blob.part(blob.name.rpartition("/")[2], 0, blob.size)) for blob in blobs)
        files = Mounts(self._disk)
        files.mount(file for file in members if not file.name.startswith("."))
        return self._open_game(files) or self._open_collection(files)

    def open_file(self) -> DescentGame:
        around = _folder_files(self._disk, os.path.dirname(self._path))
        return self._open(GameFile.on_disk(self._disk, self._path), around)

    def _open_game(self, files: Files, releases: tuple[Release, ...] = RELEASES) -> DescentGame | None:
        for release in releases:
            if release.is_among(files):
                return self._whole(release, files)
        return None

    def _open_collection(self, files: Files) -> DescentGame | None:
        wanted = stem(os.path.basename(self._path))
        for extensions in (MISSION_FILES, (".hog",), (".pig",), ART_FILES):
            names = sorted(name for name in files if name.endswith(extensions))
            if file := _choose(names, files, wanted, self._problems):
                return self._open(file, files)
        return None

    def _open(self, file: GameFile, around: Files) -> DescentGame:
        name = fold(file.name)
        around = around | {name: file}
        if game := self._open_game(around, tuple(release for release in RELEASES if release.hog == name)):
            return game
        if name.endswith(".pig"):
            d2 = D2_DEMO if name == D2_DEMO.pig else D2
            release = d2 if file.read(is_d2_pig, self._problems) else D1
            return self._whole(release, around, file)
        if name.endswith(ART_FILES):
            base = self._base_beneath(name, around)
            base.files |= around
            game = DescentGame(base, Mission())
            levels = (around.get(stem(name) + extension) for extension in LEVEL_FILES)
            game.feature_only(file, next(filter(None, levels), None))
        else:
            game = self._open_mission(file, around)
            game.feature_own_art()
        return game

    def _open_mission(self, file: GameFile, around: Files) -> DescentGame:
        name = fold(file.name)
        names = [name] if name.endswith(MISSION_FILES) else [stem(name) + ending for ending in MISSION_FILES]
        listing = next((around[name] for name in names if name in around), None)
        if listing and not name.endswith(LEVEL_FILES):
            return _mission_game(self._base_beneath(listing.name, around), listing, around)
        inside = _hog_files(file, self._disk, self._problems) if name.endswith(".hog") else {name: file}
        listing = _choose(_missions(inside), inside, stem(name), self._problems)
        mission = _listed_mission(listing, self._problems) if listing else unlisted_mission(inside)
        base = self._base_beneath(mission.levels[0] if mission.levels else name, around)
        base.files |= around | inside
        return DescentGame(base, mission, file.path)

    def _whole(self, release: Release, own: Files, pig: GameFile | None = None) -> DescentGame:
        """A release's own files, filled up from the first installation that has its HOG."""
        installed = next((files for files in self._installations(own) if release.hog in files), {})
        base = self._base(release, installed | own, pig)
        return DescentGame(base, base.campaign(), self._path)

    def _base_beneath(self, name: str, around: Files) -> BaseGame:
        for files in self._installations(around):
            for release in RELEASES:
                if release.generation == _generation(name) and release.is_among(files):
                    return self._base(release, files)
        return self._base(_retail(name), {})

    def _base(self, release: Release, files: Files, pig: GameFile | None = None) -> BaseGame:
        mounts = Mounts(self._disk, self._problems)
        mounts.update(files)
        return BaseGame(release, mounts, pig)

    def _installations(self, around: Files) -> Iterator[Files]:
        if self._game_folder:
            yield _folder_files(self._disk, *data_folders(self._disk, self._game_folder))
        yield around
        for folder in folders_up(os.path.dirname(self._path), _FOLDERS_UP):
            yield _folder_files(self._disk, *data_folders(self._disk, folder))
