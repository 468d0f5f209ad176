"""The secret that lets one page edit. It is part of that page's address, and no answer ever holds it."""

import os
import re
import secrets
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from starlette.types import ASGIApp, Receive, Scope, Send

KNOWS_SECRET = "modpipe.knows_secret"  # a key in each request's scope

_PREFIXED = re.compile(r"/edit-([0-9a-f]+)(/.*)", re.DOTALL)


class Secret:
    def __init__(self) -> None:
        self._value = secrets.token_hex(16)
        self._launcher: str | None = None

    def address(self, url: str) -> str:
        return f"{url}edit-{self._value}/"

    def middleware(self, app: ASGIApp) -> ASGIApp:
        """Serves everything below `/edit-…/` too, so that a page from an earlier run still shows the mod."""

        async def without_prefix(scope: Scope, receive: Receive, send: Send) -> None:
            if match := _PREFIXED.fullmatch(scope["path"]):
                knows = secrets.compare_digest(match[1], self._value)
                scope = {**scope, "path": match[2], KNOWS_SECRET: knows}
                if knows:
                    self.close()
            await app(scope, receive, send)

        return without_prefix

    def for_browser(self, url: str) -> str:
        """On Linux every user can read a browser's command line, so the secret goes in a private file."""
        if sys.platform in ("win32", "darwin"):
            return self.address(url)
        # Ubuntu's browsers can read neither /tmp nor hidden folders.
        home = os.path.expanduser("~")
        try:
            handle, self._launcher = tempfile.mkstemp(
                ".html", "modpipe-", home if os.access(home, os.W_OK) else None
            )
            with open(handle, "w", encoding="utf-8") as file:
                file.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={self.address(url)}">')
        except OSError:
            return url
        return Path(self._launcher).as_uri()

    def close(self) -> None:
        launcher, self._launcher = self._launcher, None
        with suppress(OSError):
            os.remove(launcher or "")
