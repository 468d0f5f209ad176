"""The page's own files, as the server sends them and as `--out` saves them.

The page's modules import each other as `page/...`, and an import map says where those are. Browsers refuse to
load a module from `file:`, so the saved page's map holds each module whole, as a `data:` URL.
"""

import json
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from modpipe.files.ownership import PREVIEW_FOLDER, PREVIEW_PAGE

DATA_SCRIPT = f"{PREVIEW_FOLDER}/data.js"

_FOLDER = Path(__file__).parent / "page"
_LIVE_MAP = json.dumps({"imports": {"page/": "./"}})
_EDITING = ("editing/",)  # a saved page has none of it
_SCRIPTS = "<!-- scripts -->"


def read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def live_files() -> dict[str, str]:
    scripts = (
        f'<script type="importmap">{_LIVE_MAP}</script>\n<script type="module" src="./main.js"></script>'
    )
    return {PREVIEW_PAGE: read(PREVIEW_PAGE).replace(_SCRIPTS, scripts), **_assets(), **_files("js")}


def live_policy() -> str:
    return _policy("'self'", _hash(_LIVE_MAP))


def saved_files() -> dict[str, str]:
    """All but `DATA_SCRIPT` and the pictures, with the page itself last."""
    urls = {
        f"page/{name}": "data:text/javascript;base64," + b64encode(source.encode()).decode()
        for name, source in _files("js", without=_EDITING).items()
    }
    import_map, start = json.dumps({"imports": urls}), 'import "page/main.js";'
    policy = _policy("'self' file:", f"data: {_hash(import_map)} {_hash(start)}")
    scripts = (
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        f'<script type="importmap">{import_map}</script>',
        f'<script defer src="{DATA_SCRIPT}"></script>',
        f'<script type="module">{start}</script>',
    )
    index = read(PREVIEW_PAGE).replace('href="./', f'href="{PREVIEW_FOLDER}/')
    assets = {f"{PREVIEW_FOLDER}/{name}": text for name, text in _assets(without=_EDITING).items()}
    return assets | {PREVIEW_PAGE: index.replace(_SCRIPTS, "\n".join(scripts))}


def _files(extension: str, without: tuple[str, ...] = ()) -> dict[str, str]:
    names = sorted(path.relative_to(_FOLDER).as_posix() for path in _FOLDER.rglob(f"*.{extension}"))
    return {name: read(name) for name in names if not name.startswith(without)}


def _assets(without: tuple[str, ...] = ()) -> dict[str, str]:
    """The icon, and every style sheet as one, with the main one first."""
    sheets = _files("css", without)
    return {"style.css": "\n".join([sheets.pop("style.css"), *sheets.values()]), "icon.svg": read("icon.svg")}


def _hash(script: str) -> str:
    return f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"


def _policy(sources: str, scripts: str) -> str:
    """A Content-Security-Policy that allows nothing but `sources`, and `scripts` as scripts."""
    allowed = "; ".join(f"{kind}-src {sources}" for kind in ("style", "img", "connect"))
    closed = "base-uri 'none'; form-action 'none'"
    return f"default-src 'none'; script-src {sources} {scripts}; {allowed}; {closed}"
