"""The requests with which the page edits the mod, and who may make them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from modpipe.edits.edited_texture import EditedTexture
from modpipe.files.cache import Cache
from modpipe.previews.catalog import Catalog
from modpipe.previews.editing.actions import ActionRunner
from modpipe.previews.editing.documents import Action, Drop, OnTexture, Outcome
from modpipe.previews.editing.mod_files import first_frames, mod_files, thumbnail
from modpipe.previews.editing.secret import KNOWS_SECRET
from modpipe.problems.errors import BadData, ModpipeError, cause, needing_memory

MAX_UPLOAD = 512 << 20
_MAX_ACTION = 1 << 20


class Editing:
    """Every route needs the secret. `catalog` is the newest good build."""

    def __init__(self, editor: str | None) -> None:
        self.catalog: Catalog | None = None
        self._runner = ActionRunner(editor)
        self._writer = ThreadPoolExecutor(1)
        self._reader = ThreadPoolExecutor(2)
        self.routes = [
            Route("/api/editing", self._status),
            Route("/api/files", self._files),
            Route("/api/thumbnail", self._thumbnail),
            Route("/api/edit", self._edit, methods=["POST"]),
        ]

    def close(self) -> None:
        self._reader.shutdown(cancel_futures=True)
        self._writer.shutdown(cancel_futures=True)
        self._runner.close()

    async def _status(self, request: Request) -> Response:
        catalog = self._admit(request)
        level, key = request.query_params.get("level", ""), request.query_params.get("texture", "")
        edited = (
            EditedTexture.of_key(catalog.resolution.sources, key, level) if catalog.has(level, key) else None
        )
        return _json(self._runner.status(edited))

    async def _files(self, request: Request) -> Response:
        sources = self._admit(request).resolution.sources
        return await _on(self._reader, lambda: _json(mod_files(sources)))

    async def _thumbnail(self, request: Request) -> Response:
        sources = self._admit(request).resolution.sources

        def draw() -> Response:
            try:
                path, _ = first_frames(sources)[request.query_params.get("name", "")]
                data = thumbnail(path, Cache(sources.mod.folder))
            except (KeyError, BadData, MemoryError):
                raise HTTPException(404) from None
            return Response(data, media_type="image/png", headers={"cache-control": "private, max-age=86400"})

        return await _on(self._reader, draw)

    async def _edit(self, request: Request) -> Response:
        """The body is one line of JSON, and then the bytes of the files that it lists."""
        catalog = self._admit(request)
        if request.headers.get("origin") != f"http://{request.headers['host']}":
            raise HTTPException(403, "Only modpipe's own page may edit.")
        length = request.headers.get("content-length", "")
        if not length.isdigit() or "transfer-encoding" in request.headers:
            raise HTTPException(411)
        if int(length) > MAX_UPLOAD:
            return _failure(f"The files are larger than the limit of {MAX_UPLOAD >> 20} MB.", status=413)
        try:
            with SpooledTemporaryFile(_MAX_ACTION) as body:
                async for chunk in request.stream():
                    body.write(chunk)
                body.seek(0)
                return await _on(self._writer, lambda: self._run(catalog, cast(BinaryIO, body), int(length)))
        except ClientDisconnect:
            raise HTTPException(400) from None
        except ModpipeError as error:
            return _failure(error.message, error.hint)
        except OSError as error:
            return _failure(f"It failed: {cause(error)}.", "Check that there is space for temporary files.")

    def _run(self, catalog: Catalog, body: BinaryIO, length: int) -> Response:
        try:
            action: Action = msgspec.json.decode(body.readline(_MAX_ACTION), type=Action)
        except (ValueError, RecursionError) as error:
            raise HTTPException(400, str(error)) from None
        files = action.files if isinstance(action, Drop) else ()
        if body.tell() + sum(file.size for file in files) != length:
            raise HTTPException(400, "The files' sizes do not add up.")
        if isinstance(action, OnTexture) and not _knows(catalog, action):
            raise ModpipeError(f"There is no texture {action.texture} in {action.level}.")
        with needing_memory("this edit"):
            return _json(self._runner.run(action, body, catalog.resolution.mod))

    def _admit(self, request: Request) -> Catalog:
        if not request.scope.get(KNOWS_SECRET):
            raise HTTPException(403, "To edit, open the address that `modpipe preview` printed.")
        if not self.catalog:
            raise HTTPException(404)
        return self.catalog


def _knows(catalog: Catalog, action: OnTexture) -> bool:
    """A texture that only one level has can be replaced for the whole mission too."""
    scopes = catalog.resolution.scopes
    return action.level in scopes and any(catalog.has(level, action.texture) for level in scopes)


async def _on(threads: ThreadPoolExecutor, work: Callable[[], Response]) -> Response:
    return await asyncio.wrap_future(threads.submit(work))


def _failure(message: str, hint: str = "", status: int = 422) -> Response:
    return _json(Outcome(message, [hint] if hint else [], failed=True), status)


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, {"cache-control": "no-store"}, "application/json")
