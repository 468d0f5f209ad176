"""Real files in real folders, and the command as users run it."""

import io
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from PIL import Image

from modpipe.files.blob import Blob

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_mods"

# 256 different colours, which no six-bit palette could hold
PALETTE = bytes(value for index in range(256) for value in (index, (index * 7 + 1) % 256, 255 - index))


def encoded(image, kind="png", **options):
    data = io.BytesIO()
    image.save(data, kind, **options)
    return data.getvalue()


def picture(colour=(90, 90, 90), size=(4, 4), kind="png"):
    """A flat true-colour image file. Four numbers make it RGBA."""
    return encoded(Image.new("RGBA" if len(colour) == 4 else "RGB", size, colour), kind)


def indexed(indices, width=None, palette=PALETTE, kind="png", **options):
    width = width or len(indices)
    image = Image.frombytes("P", (width, len(indices) // width), bytes(indices))
    image.putpalette(palette)
    return encoded(image, kind, **options)


def blob_of(name, data):
    return Blob(name, len(data), lambda offset, size: data[offset : offset + size])


def write(folder, files):
    """Makes files from text or bytes. None stands for a small picture in the format that the name says."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            content = picture(kind=path.suffix[1:])
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(folder)


def make_mod(game_folder, mappings="", textures=(), files=None):
    """The mod `mods/m`. `textures` is names, or names with content; `files` is relative to the mod."""
    textures = textures if isinstance(textures, dict) else dict.fromkeys(textures)
    inside = {f"textures/{name}": content for name, content in textures.items()}
    return write(
        Path(game_folder, "mods", "m"), {"texture-mappings.txt": mappings, **inside, **(files or {})}
    )


def command(*arguments):
    return [sys.executable, "-m", "modpipe", *map(str, arguments)]


def run(*arguments, status=0, **options):
    """Runs modpipe in a process of its own, and checks its exit status and that it did not crash."""
    done = subprocess.run(command(*arguments), capture_output=True, encoding="utf-8", timeout=120, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done


def manifest_in(out):
    return json.loads(Path(out, "manifest.json").read_bytes())


def snapshot(folder):
    """Every file's bytes by relative path, without modpipe's cache."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and ".modpipe" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def rules(diagnostics, *severities):
    """The sorted rule names; by default of errors and warnings."""
    return sorted(
        found.rule for found in diagnostics if found.severity in (severities or ("error", "warning"))
    )


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def cache_entries():
    return [path for path in Path(os.environ["MODPIPE_CACHE"], "content").iterdir() if path.name != "pruned"]
