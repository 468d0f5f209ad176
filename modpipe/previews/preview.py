"""`preview`: the watcher's builds, served to a browser."""

import os
import threading
from collections.abc import Callable
from contextlib import closing, nullcontext
from typing import Unpack

from msgspec.structs import replace

from modpipe.builds.builder import Builder
from modpipe.builds.watch import follow
from modpipe.files.cache import Cache
from modpipe.files.workers import Progress
from modpipe.previews.catalog import Catalog
from modpipe.previews.documents import Failure, Overview
from modpipe.previews.editing.routes import Editing
from modpipe.previews.editing.secret import Secret
from modpipe.previews.render import Renderer
from modpipe.previews.server import Server, listen
from modpipe.project.settings import Options, StrPath


def preview(
    mod: StrPath = ".",
    *,
    port: int | None = None,
    open_browser: bool = True,
    poll: bool = False,
    read_only: bool = False,
    editor: str | None = None,
    stop: threading.Event | None = None,
    ready: Callable[[str], None] | None = None,
    ready_to_edit: Callable[[str], None] | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> None:
    """Serves a mod and follows every save, until `stop` is set.

    `ready` gets the address of a page that only shows the mod, and `ready_to_edit` the secret one that edits.
    """
    builder = Builder(mod, None, options)
    renderer, catalog, game_version = Renderer(Cache(builder.mod_folder)), None, ""
    with (
        listen(port) as listener,
        closing(Secret()) as secret,
        nullcontext() if read_only else closing(Editing(editor)) as editing,
        closing(Server(listener, renderer, secret, editing)) as server,
        closing(follow(builder, poll, stop, progress, server.announce)) as updates,
    ):
        for number, update in enumerate(updates):
            if built := update.built:
                if not catalog or catalog.game is not built.resolution.mod.game:
                    game_version = os.urandom(8).hex()
                catalog = Catalog(built, renderer, game_version)
            overview = catalog.overview if catalog else Overview(os.path.basename(builder.mod_folder))
            if error := update.error:
                overview = replace(overview, failure=Failure(_spelt(error.message), _spelt(error.hint)))
            if editing:
                editing.catalog = catalog
            server.show(overview, catalog)
            if number == 0 and ready:
                ready(server.url)
            if number == 0 and editing and ready_to_edit:
                ready_to_edit(secret.address(server.url))
            if number == 0 and open_browser:
                _open(secret.for_browser(server.url) if editing else server.url)


def _spelt(text: str) -> str:
    """A path in a message may hold bytes that are not Unicode."""
    return text.encode(errors="backslashreplace").decode()


def _open(url: str) -> None:
    import webbrowser

    # Some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
