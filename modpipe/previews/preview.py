"""`preview`: the watcher's builds, served to a browser."""

import os
import threading
from collections.abc import Callable
from contextlib import closing
from typing import Unpack

from msgspec.structs import replace

from modpipe.builds.watch import watch
from modpipe.files.workers import Progress
from modpipe.files.writing import user_cache
from modpipe.previews.catalog import Catalog
from modpipe.previews.documents import Failure, Overview
from modpipe.previews.render import Renderer
from modpipe.previews.server import Server, listen
from modpipe.project.mod import mod_folder
from modpipe.project.settings import Options, StrPath


def preview(
    mod: StrPath = ".",
    *,
    port: int | None = None,
    open_browser: bool = True,
    poll: bool = False,
    stop: threading.Event | None = None,
    ready: Callable[[str], None] | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> None:
    """Serves a mod and follows every save, until `stop` is set. `ready` gets the page's address."""
    folder = mod_folder(mod)
    cache = user_cache("preview", folder)
    renderer, catalog, edition = Renderer(cache), None, ""
    with (
        listen(port) as listener,
        closing(Server(listener, renderer)) as server,
        closing(watch(folder, cache, poll=poll, stop=stop, progress=progress, **options)) as updates,
    ):
        for number, update in enumerate(updates):
            if built := update.built:
                if not catalog or catalog.game is not built.resolution.mod.game:
                    edition = os.urandom(8).hex()
                catalog = Catalog(built, renderer, edition)
            overview = catalog.overview if catalog else Overview(os.path.basename(folder))
            if error := update.error:
                overview = replace(overview, failure=Failure(_spelt(error.message), _spelt(error.hint)))
            server.show(overview, catalog)
            if number == 0 and ready:
                ready(server.url)
            if number == 0 and open_browser:
                _open(server.url)


def _spelt(text: str) -> str:
    """A path in a message may hold bytes that are not Unicode."""
    return text.encode(errors="backslashreplace").decode()


def _open(url: str) -> None:
    import webbrowser

    # Some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
