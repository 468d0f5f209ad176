"""Where each picture of a GZDoom pack goes in a mod, and which picture each map belongs to."""

import posixpath
from functools import cached_property

from modpipe.files.text import fold
from modpipe.images.channels import EMISSIVE, METALLIC, NORMAL, OCCLUSION, ROUGHNESS, SPECULAR
from modpipe.images.names import file_stem
from modpipe.packs.import_plan import ImportPlan
from modpipe.packs.other_maps import is_neutral_map
from modpipe.packs.targets.doom_editions import rank_folders
from modpipe.packs.targets.zdoom_scripts import Binding, read_script
from modpipe.problems.errors import BadData
from modpipe.project.mapping_document import is_plain_name

# By the engine's folder, the kind of map that it holds.
CHANNEL_OF_FOLDER = {
    "brightmaps": EMISSIVE,
    "normalmaps": NORMAL,
    "specular": SPECULAR,
    "roughness": ROUGHNESS,
    "metallic": METALLIC,
    "ao": OCCLUSION,
}


class PictureFinder:
    """A `kind` is a mod's folder, or empty for any picture of the name.

    Of two files for one picture, the one that suits the game wins, and then the one of more `strength`.
    """

    def __init__(self, plan: ImportPlan) -> None:
        self._plan = plan
        self._ranks = rank_folders(plan)
        self._stems: dict[str, dict[str, str]] = {}  # by folded name and kind
        self._maps: list[tuple[str, str, str, str]] = []

    def bind(self, scripts: str) -> None:
        """Follows the scripts whose names fit the pattern."""
        plan = self._plan
        waiting = [
            (match.string, match["root"], fold(match["name"]) == "gldefs")
            for match in plan.matches(rf"(?P<name>{scripts})(\.[^/]*)?(?<!\.png|\.pk3|\.zip|\.wad)")
        ]
        while waiting:
            path, root, is_gldefs = waiting.pop(0)
            if path in plan.taken:
                continue
            plan.taken.add(path)
            try:
                script = read_script(plan.files[path], is_gldefs)
            except BadData as error:
                plan.leave(path, f"the script cannot be read: {error}")
                continue
            waiting += [
                (file, root, is_gldefs) for name in script.includes if (file := self._find(name, root))
            ]
            followed = [self._follow(binding, root) for binding in script.bindings]
            if script.has_more or not all(followed):
                plan.leave(path, "only the script's bindings of single files were taken")

    def add_picture(self, source: str, kind: str, stem: str, strength: int) -> None:
        """The engine goes by the first 8 characters of a file's name."""
        self._add_picture(source, kind, stem[:8].replace("^", "\\"), strength - (len(stem) > 8))

    def add_map(self, source: str, kind: str, name: str, map_folder: str) -> None:
        self._plan.taken.add(source)
        if not is_neutral_map(self._plan.files[source], CHANNEL_OF_FOLDER[map_folder]):
            self._maps.append((source, kind, name, CHANNEL_OF_FOLDER[map_folder].suffixes[0]))

    def place_maps(self) -> None:
        """Once all pictures have their places. A script's binding beats a file in `auto/`."""
        for source, kind, name, suffix in self._maps:
            stems = self._stems.get(fold(name), {})
            fitting = {stem for own, stem in stems.items() if not kind or own in ("", kind)}
            for stem in sorted(fitting) or [f"textures/{file_stem(name)}"]:
                self._plan.add_image(source, stem + suffix, self._rank(source, bool(kind)))

    def _follow(self, binding: Binding, root: str) -> bool:
        source = self._find(binding.file, root)
        if (
            not source
            or not is_plain_name(binding.name)
            or (binding.map_folder and binding.map_folder not in CHANNEL_OF_FOLDER)
        ):
            return False
        if binding.map_folder:
            self.add_map(source, binding.kind, binding.name, binding.map_folder)
        else:
            self._add_picture(source, binding.kind, binding.name, strength=1)
        return True

    def _add_picture(self, source: str, kind: str, name: str, strength: int) -> None:
        rank = self._rank(source, strength)
        if "/" in name:
            stem = self._plan.add_named(source, name, rank)
        elif kind == "textures" and len(self._plan.game.find(name)) > 1:  # a file would replace the flat too
            stem = self._plan.add_named(source, f"{kind}/{name}", rank)
        else:
            self._plan.add_image(source, stem := f"{kind or 'textures'}/{file_stem(name)}", rank)
        self._stems.setdefault(fold(name), {})[kind] = stem

    def _rank(self, source: str, strength: int) -> int:
        return 4 * self._ranks[posixpath.dirname(source)] + strength

    def _find(self, name: str, root: str) -> str | None:
        """Scripts name a file by its path in their own archive, or by its first 8 characters."""
        name = name.replace("\\", "/")
        candidates = self._by_ending.get(posixpath.basename(name), []) if "/" in name or "." in name else []
        found = [path for path in candidates if f"/{fold(path)}".endswith(f"/{name}")]
        found = found or self._by_ending.get(name[:8], [])
        return max(found, key=lambda path: (self._rank(path, 0), path.startswith(root)), default=None)

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        """By file name and by short name, the files that the engine would load."""
        paths: dict[str, list[str]] = {}
        for path in self._plan.files:
            name = fold(posixpath.basename(path))
            for key in () if path in self._plan.left_out else {name, posixpath.splitext(name)[0][:8]}:
                paths.setdefault(key, []).append(path)
        return paths
