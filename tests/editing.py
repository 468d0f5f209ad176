"""A live preview that may edit, on a copy of the sample game."""

import http.client
import json
import queue
import shutil
import sys
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from tests.support import SAMPLES, make_mod, write
from tests.test_preview import serving

MAPPINGS = "; mine\r\n[Mission]\r\nMETL031 :  old \r\n"


def sample_mod(folder, mappings=MAPPINGS, textures=("old.png",), files=None):
    """The mod `m` over the sample game and its mission. metl002 is a still, and misc11 an animation."""
    for file in *SAMPLES.glob("descent.*"), *(SAMPLES / "missions").glob("reactor.*"):
        name = f"missions/m{file.suffix}" if file.stem == "reactor" else file.name
        write(folder, {name: file.read_bytes()})
    return make_mod(folder, mappings, textures, files)


def paint_program(folder):
    """A program that notes the file that it was given, and that file's path."""
    script, note = folder / "paint.py", folder / "opened.txt"
    script.write_text(f"import sys; open({str(note)!r}, 'w', encoding='utf-8').write(sys.argv[1])")
    if sys.platform == "win32":
        return write(folder, {"paint.cmd": f'@"{sys.executable}" "{script}" %1'}) / "paint.cmd", note
    program = write(folder, {"paint": f'#!/bin/sh\nexec "{sys.executable}" "{script}" "$1"'}) / "paint"
    program.chmod(0o755)
    return shutil.which(program), note


class Editor:
    """Makes the requests that the page makes."""

    def __init__(self, site, url):
        self.site, self.url = site, url
        self.path, self.origin = urlsplit(url).path, site.url.rstrip("/")

    def post(self, action, files=None, path=None, **headers):
        listed = {"files": [{"name": n, "size": len(data)} for n, data in files.items()]} if files else {}
        body = json.dumps(action | listed).encode() + b"\n" + b"".join((files or {}).values())
        headers = {name: value for name, value in ({"Origin": self.origin} | headers).items() if value}
        with closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=60)) as connection:
            connection.request("POST", f"{path or self.path}api/edit", body, headers)
            response = connection.getresponse()
            return response.status, response.read()

    def do(self, action, texture=None, level="mission", files=None, status=200, **fields):
        """Everything that the artist is told."""
        target = {"texture": texture, "level": level} if texture else {}
        found, body = self.post({"action": action, **target, **fields}, files)
        assert found == status, body
        outcome = json.loads(body)
        return " ".join([outcome["message"], *outcome["notes"]])


@contextmanager
def editing(mod, **options):
    urls = queue.Queue()
    with serving(mod, ready_to_edit=urls.put, **{"editor": "no-such-program"} | options) as site:
        yield Editor(site, urls.get(timeout=60))
