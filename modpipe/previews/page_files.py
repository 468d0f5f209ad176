"""The page's own files, as the server sends them and as `--out` saves them.

The page's modules import each other as `page/...`, and an import map says where those are. Browsers refuse to
load a module from `file:`, so the saved page's map holds each module whole, as a `data:` URL.
"""

import json
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

INDEX = "index.html"

_FOLDER = Path(__file__).parent / "page"
_LIVE_MAP = json.dumps({"imports": {"page/": "./"}})


def read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def live_files() -> dict[str, str]:
    index = read(INDEX).replace("<title>", f'<script type="importmap">{_LIVE_MAP}</script>\n<title>')
    return {INDEX: index, "style.css": _style(), "icon.svg": read("icon.svg"), **_files("js")}


def live_policy() -> str:
    return _policy("'self'", _hash(_LIVE_MAP))


def policy(sources: str) -> str:
    return _policy(sources, f"data: {_hash(_saved_map())}")


def joined_script() -> str:
    script = f'{{ type: "importmap", text: {json.dumps(_saved_map())} }}'
    element = f'Object.assign(document.createElement("script"), {script})'
    return f'document.head.append({element});\nimport("page/main.js");\n'


def _files(extension: str) -> dict[str, str]:
    names = sorted(path.relative_to(_FOLDER).as_posix() for path in _FOLDER.rglob(f"*.{extension}"))
    return {name: read(name) for name in names}


def _style() -> str:
    """Every style sheet as one, with the main one first."""
    sheets = _files("css")
    return "\n".join([sheets.pop("style.css"), *sheets.values()])


def _saved_map() -> str:
    urls = {
        f"page/{name}": "data:text/javascript;base64," + b64encode(source.encode()).decode()
        for name, source in _files("js").items()
    }
    return json.dumps({"imports": urls})


def _hash(script: str) -> str:
    return f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"


def _policy(sources: str, scripts: str) -> str:
    """A Content-Security-Policy that allows nothing but `sources`, and `scripts` as scripts."""
    allowed = "; ".join(f"{kind}-src {sources}" for kind in ("style", "img", "connect"))
    return (
        f"default-src 'none'; script-src {sources} {scripts}; {allowed}; base-uri 'none'; form-action 'none'"
    )
