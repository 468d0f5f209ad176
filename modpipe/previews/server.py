"""The web server: it answers on this machine only, and only `editing` can change anything."""

import asyncio
import errno
import os
import socket
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import quote

import msgspec
import uvicorn
from msgspec.structs import replace
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from modpipe.files.ownership import PREVIEW_PAGE
from modpipe.materials.looks.look import Look
from modpipe.previews import page_files
from modpipe.previews.catalog import Catalog
from modpipe.previews.documents import Overview, Save
from modpipe.previews.download import stock_download
from modpipe.previews.editing.routes import Editing
from modpipe.previews.editing.secret import Secret
from modpipe.previews.level.scenes import Scenes
from modpipe.previews.render import LOOK_SIDE, VIEWS, Renderer, draft_of_file
from modpipe.problems.errors import BadData, ModpipeError, cause

HOST = "127.0.0.1"
FIRST_PORT = 8642
PORTS_TO_TRY = 100

_PAINTERS = 3  # each may hold a few copies of a decoded 4096-pixel image
_HOLD_SECONDS = 25  # how long a page's request for the next build is kept waiting
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = [
    ("content-security-policy", page_files.live_policy() + "; frame-ancestors 'none'"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
]
_FRESH = {"cache-control": "no-store"}
_LASTING = {"cache-control": "private, max-age=86400, immutable"}


def listen(port: int | None) -> socket.socket:
    """On the port asked for, where 0 is any; else on the first free one from `FIRST_PORT` up."""
    if port is not None and not 0 <= port <= 65535:
        raise ModpipeError(f"There is no port {port}.", "Use a number from 1024 to 65535.")
    for number in [*range(FIRST_PORT, FIRST_PORT + PORTS_TO_TRY), 0] if port is None else [port]:
        try:
            listener = socket.create_server((HOST, number))
        except OSError as error:
            reason = "another program is using it" if error.errno == errno.EADDRINUSE else cause(error)
            continue
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or small answers wait 40 ms
        return listener
    raise ModpipeError(f"Cannot listen on port {number}: {reason}.", "Choose another, or leave out --port.")


class Server:
    """Runs in a thread from the first `show` until `close`."""

    def __init__(
        self, listener: socket.socket, renderer: Renderer, secret: Secret, editing: Editing | None
    ) -> None:
        self.url = f"http://{HOST}:{listener.getsockname()[1]}/"
        self._renderer = renderer
        self._scenes = Scenes(renderer)
        self._page_files = page_files.live_files()
        self._catalog: Catalog | None = None
        self._overview = "", b""  # its version and its JSON
        self._saved: dict[str, str] = {}  # the paths that were last announced, by their shown names
        self._changed = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._painters = ThreadPoolExecutor(_PAINTERS)
        routes = [
            Route("/", self._page_file),
            Route("/api/overview", self._next_overview),
            Route("/api/level", self._level),
            Route("/api/detail", self._detail),
            Route("/api/scene", self._scene),
            Route("/api/packets", self._packets),
            Route("/api/stock", self._stock),
            Route("/api/saved", self._saved_picture),
            Route("/art/{art}-{frame:int}-{view}.png", self._picture),
            *(editing.routes if editing else ()),
            Route("/{name:path}", self._page_file),
        ]
        hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"], www_redirect=False)
        config = uvicorn.Config(
            Starlette(routes=routes, middleware=[hosts, Middleware(secret.middleware)]),
            headers=_HEADERS,
            log_config=None,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        self._uvicorn = uvicorn.Server(config)
        self._thread = threading.Thread(
            target=lambda: self._loop.run_until_complete(self._uvicorn.serve([listener])), daemon=True
        )

    def show(self, overview: Overview, catalog: Catalog | None) -> None:
        version = os.urandom(8).hex()
        data = msgspec.json.encode(replace(overview, version=version))
        self._catalog, self._overview = catalog, (version, data)
        self._loop.call_soon_threadsafe(self._wake_pages)
        if not self._thread.ident:
            self._thread.start()

    def announce(self, paths: list[str]) -> None:
        """Lets the page show large images as they were just saved, since building them may take seconds."""
        if not self._catalog:
            return
        resolution = self._catalog.resolution
        headers = {path: info.header for path in paths if (info := resolution.infos.get(path))}
        large = [path for path, one in headers.items() if one and one.width * one.height > LOOK_SIDE**2]
        if large:
            self._saved = {resolution.mod.shown(path): path for path in large}
            self._loop.call_soon_threadsafe(self._wake_pages)

    def close(self) -> None:
        self._uvicorn.should_exit = True
        if self._thread.ident:
            self._loop.call_soon_threadsafe(self._wake_pages)
            self._thread.join()
        self._painters.shutdown(cancel_futures=True)
        self._loop.close()

    def _wake_pages(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def _page_file(self, request: Request) -> Response:
        name = request.path_params.get("name", PREVIEW_PAGE)
        if name not in self._page_files:
            raise HTTPException(404)
        return Response(self._page_files[name], media_type=_TYPES[os.path.splitext(name)[1]], headers=_FRESH)

    async def _next_overview(self, request: Request) -> Response:
        """A page that names the version it has is answered when there is another, or a save is announced."""
        known, saved = request.query_params.get("after"), self._saved
        if known == self._overview[0] and not self._uvicorn.should_exit:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), _HOLD_SECONDS)
        version, data = self._overview
        if known == version and saved is not self._saved:
            data = msgspec.json.encode(Save(os.urandom(8).hex(), list(self._saved)))
        elif known == version:
            return Response(status_code=503 if self._uvicorn.should_exit else 204, headers=_FRESH)
        return Response(data, media_type="application/json", headers=_FRESH)

    async def _level(self, request: Request) -> Response:
        catalog, level = self._asked(request)
        return await self._document(
            lambda: replace(catalog.level(level), area=self._scenes.area(catalog, level))
        )

    async def _detail(self, request: Request) -> Response:
        key = request.query_params.get("texture", "")
        catalog, level = self._asked(request, key)
        return await self._document(lambda: catalog.detail(key, level))

    async def _scene(self, request: Request) -> Response:
        catalog, level = self._asked(request)
        return await self._document(lambda: self._scenes.scene(catalog, level))

    async def _packets(self, request: Request) -> Response:
        catalog, level = self._asked(request)
        names = request.query_params.get("names", "").split()
        data = await self._loop.run_in_executor(
            self._painters, lambda: b"".join(self._scenes.packet(catalog, level, name) for name in names)
        )
        return Response(data, media_type="application/octet-stream", headers=_FRESH)

    async def _stock(self, request: Request) -> Response:
        key = request.query_params.get("texture", "")
        catalog, level = self._asked(request, key)
        try:
            name, data = await self._loop.run_in_executor(
                self._painters, lambda: stock_download(catalog.arts.get(catalog.card(key, level).stock or ""))
            )
        except BadData as error:
            raise HTTPException(404, f"The texture cannot be exported: {error}.") from None
        headers = {**_FRESH, "content-disposition": f"attachment; filename*=utf-8''{quote(name, safe='')}"}
        return Response(data, media_type="application/octet-stream", headers=headers)

    async def _saved_picture(self, request: Request) -> Response:
        path = self._saved.get(request.query_params.get("file", ""))
        # What was saved may be a link, which no build has followed yet.
        if not path or not self._catalog or not self._catalog.resolution.mod.trust.may_read(path):
            raise HTTPException(404)
        try:
            data = await self._loop.run_in_executor(self._painters, draft_of_file, path)
        except (BadData, MemoryError):
            raise HTTPException(404) from None  # the build will say what is wrong
        return Response(data, media_type="image/png", headers=_FRESH)

    async def _picture(self, request: Request) -> Response:
        catalog, asked, query = self._catalog, request.path_params, request.query_params
        art = catalog.arts.get(asked["art"]) if catalog else None
        if not catalog or not art or asked["view"] not in VIEWS:
            raise HTTPException(404)

        def draw() -> bytes:
            looks = msgspec.json.decode(query.get("looks", "[]"), type=list[Look])
            if len({look.name for look in looks}) < len(looks):
                raise HTTPException(400, "Each look can be asked for once.")
            palette = catalog.palette(query.get("texture", ""), query.get("level", "")) if looks else None
            return self._renderer.draw(art, asked["frame"], asked["view"], looks=looks, palette=palette)

        try:
            data = await self._loop.run_in_executor(self._painters, draw)
        except (BadData, IndexError) as error:
            raise HTTPException(404, f"The picture cannot be shown: {error}.") from None
        except MemoryError:
            raise HTTPException(503, "There is not enough memory for the picture.") from None
        except (ModpipeError, msgspec.DecodeError) as error:
            raise HTTPException(400, str(error)) from None
        return Response(data, media_type="image/png", headers=_FRESH if query else _LASTING)

    def _asked(self, request: Request, key: str | None = None) -> tuple[Catalog, str]:
        """The newest build, and the level in it that a request is about."""
        level = request.query_params.get("level", "")
        if not (catalog := self._catalog) or not catalog.has(level, key):
            raise HTTPException(404)
        return catalog, level

    async def _document(self, make: Callable[[], object]) -> Response:
        data = await self._loop.run_in_executor(self._painters, lambda: msgspec.json.encode(make()))
        return Response(data, media_type="application/json", headers=_FRESH)
