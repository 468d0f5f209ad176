"""The saved page's levels and downloads. Each is a script, since a page on disk may read nothing else."""

import re
from base64 import b64encode

import deflate
from msgspec.structs import replace

from modpipe.files.disk import leads_into
from modpipe.files.output_folder import OutputFolder
from modpipe.files.ownership import PREVIEW_FOLDER
from modpipe.files.workers import Progress, each
from modpipe.materials.material import StockMaterial
from modpipe.previews.catalog import Catalog, content_id
from modpipe.previews.download import stock_download
from modpipe.previews.level.packets import failed_packet, packet
from modpipe.previews.level.scenes import Scene, Scenes
from modpipe.previews.render import Art, Renderer
from modpipe.problems.errors import BadData

FOLDER = f"{PREVIEW_FOLDER}/levels"

_SIDES = (256, 1024)
_OURS = re.compile(r"[0-9a-f]{24}-(scene|geometry|colormap|download|[0-9]+-(plain|cartoon)-[0-9]+)\.js")
_LEFT_OUT = Scene(
    "The game's levels count as its art, which is left out of this page. "
    "Its author can include them with --game-art."
)


class LevelWriter:
    """After `write`, `scenes` has the name of each level's scene, and `files` all that was written."""

    def __init__(self, site: OutputFolder, catalog: Catalog, renderer: Renderer, game_art: bool) -> None:
        self.scenes: dict[str, str] = {}
        self.files: set[str] = set()
        self._site = site
        self._catalog = catalog
        self._maker = Scenes(renderer)
        self._game_art = game_art

    def write(self, progress: Progress | None) -> None:
        levels = self._catalog.resolution.levels
        stock = [art for art in self._catalog.arts.values() if isinstance(art.material, StockMaterial)]
        if levels or stock:
            self._site.subfolder(FOLDER)
        self.files.update(each(self._write_download, stock, progress, "Writing the game's pictures"))
        pictures: dict[str, None] = {}
        for done, level in enumerate(levels, 1):  # not in workers: the catalog must learn of their art
            pictures |= dict.fromkeys(_picture_names(self._write_level(level)))
            if progress:
                progress("Writing levels", done, len(levels))

        def write_picture(name: str) -> str:
            from modpipe.previews.level.pixels import squeezed

            return self._write(name, squeezed(self._maker.picture(self._catalog, name)))

        self.files.update(each(write_picture, list(pictures), progress, "Writing the levels' pictures"))

    def remove_others(self) -> None:
        if stuck := self._site.prune(FOLDER, _OURS.fullmatch, {n.rpartition("/")[2] for n in self.files}):
            raise stuck[0]  # it may be the game's, which must not be published

    def _write_level(self, level: str) -> Scene:
        is_shown = self._game_art or not self._is_games(level)
        scene = replace(self._maker.scene(self._catalog, level), sides=_SIDES) if is_shown else _LEFT_OUT
        if not self._game_art:
            scene = replace(scene, colormap="")
        data = packet(scene)
        self.scenes[level] = f"{content_id(data)}-scene"
        for name in filter(None, (self.scenes[level], scene.geometry, scene.colormap)):
            if f"{FOLDER}/{name}.js" not in self.files:
                is_scene = name == self.scenes[level]
                self.files.add(
                    self._write(name, data if is_scene else self._maker.packet(self._catalog, level, name))
                )
        return scene

    def _write_download(self, art: Art) -> str:
        try:
            name, content = stock_download(art)
            data = packet({"name": name, "size": len(content)}, content)
        except BadData as error:
            data = failed_packet(str(error))
        return self._write(f"{art.id}-download", data)

    def _is_games(self, level: str) -> bool:
        """Only a level that lies in the mod's own folder is the author's to share."""
        mod = self._catalog.resolution.mod
        if level not in mod.game.levels:
            return False
        path = mod.game.custom_level_file(level)
        return not (path and leads_into(path, mod.folder))

    def _write(self, name: str, data: bytes) -> str:
        text, file = b64encode(deflate.zlib_compress(data, 3)), f"{FOLDER}/{name}.js"
        self._site.write(file, b'document.currentScript.dataset.packet = "%s";\n' % text)
        return file


def _picture_names(scene: Scene) -> list[str]:
    small, large = _SIDES
    return [
        f"{frame.art}-{frame.frame}-{look}-{side}"
        for texture in scene.textures
        for frame in (*texture.after, *texture.before)
        for side in ([small] if max(frame.width, frame.height) <= small else [small, large])
        for look in ("plain", "cartoon")
    ]
