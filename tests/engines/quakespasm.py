"""Test maps for Quake, and QuakeSpasm's pictures of them.

A map is a wall of square panels before a backdrop. The engine plays a demo of it, which needs no game code.
"""

import os
import shutil
import struct
import subprocess
import zipfile
from pathlib import Path

from PIL import Image

from tests.engines.paint import seen
from tests.games import quake_files as quake
from tests.support import write

PROGRAM = shutil.which("quakespasm", path=os.defpath + ":/usr/games")
NSS_WRAPPER = next(Path("/usr/lib").glob("*/libnss_wrapper.so"), None)
COLUMNS, ROWS, PANEL = 6, 4, 64
BACKDROP = 213  # a palette index
FULL_LIGHT = 124  # at which a texture shows its own colours

_DISTANCE = COLUMNS * PANEL // 2  # so that the panels fill a view of 90 degrees
_PIXELS = 2 * PANEL
_SETTINGS = """viewsize 120; crosshair 0; con_notifytime 0; scr_conspeed 1000000; gl_polyblend 0; fov_adapt 0
host_framerate 0.1; host_maxfps 1000; gl_texturemode GL_NEAREST; playdemo test
"""


def bsp(panels, unseen=(), light=FULL_LIGHT):
    """`panels` and `unseen` are names with their pixels: 64 x 64 palette indices, or a run to repeat."""
    textures = [*dict(panels).items(), *dict(unseen).items(), ("backdrop", bytes([BACKDROP]))]
    squares = [
        (0, _DISTANCE - n % COLUMNS * PANEL, (ROWS // 2 - n // COLUMNS) * PANEL, PANEL, n)
        for n in range(len(panels))
    ]
    squares += [(1, 256 - n % 4 * 128, 256 - n // 4 * 128, 128, len(textures) - 1) for n in range(16)]
    vertices = edges = face_edges = faces = mappings = b""
    for number, (plane, left, top, side, texture) in enumerate(squares):
        for corner, (across, down) in enumerate([(0, 0), (side, 0), (side, side), (0, side)]):
            vertices += struct.pack("<3f", _DISTANCE + plane, left - across, top - down)
            edges += struct.pack("<2H", 4 * number + corner, 4 * number + (corner + 1) % 4)
            face_edges += struct.pack("<i", 1 + 4 * number + corner)
        unlit = textures[texture][0].startswith(("*", "sky"))
        mappings += struct.pack("<8f2i", 0, -1, 0, 0, 0, 0, -1, 0, texture, unlit)
        style, lightmap = (255, -1) if unlit else (0, 0)
        faces += struct.pack("<2hi2h4Bi", plane, 1, 4 * number, 4, number, style, 255, 255, 255, lightmap)

    images = [quake.miptex(name, pixels, (PANEL, PANEL)) for name, pixels in textures]
    starts = [4 + 4 * len(images) + sum(map(len, images[:number])) for number in range(len(images))]
    box, near = (-512,) * 3 + (512,) * 3, len(panels)
    leaves = [(-2, 0, 0), (-1, 0, near), (-1, near, 16)]  # solid, before the panels, and behind them
    lumps = [
        b'{\n"classname" "worldspawn"\n}\n\0',
        b"".join(struct.pack("<4fi", 1, 0, 0, _DISTANCE + plane, 0) for plane in (0, 1)),
        struct.pack(f"<{1 + len(images)}i", len(images), *starts) + b"".join(images),
        vertices,
        b"",  # visibility
        struct.pack("<i8h2H", 0, 1, -2, *box, 0, near) + struct.pack("<i8h2H", 1, -1, -3, *box, near, 16),
        mappings,
        faces,
        bytes([light]) * 128,
        struct.pack("<i2h", 1, -2, -1),  # clipping nodes
        b"".join(struct.pack("<2i6h2H4x", contents, -1, *box, *marks) for contents, *marks in leaves),
        struct.pack(f"<{len(squares)}H", *range(len(squares))),
        bytes(4) + edges,
        face_edges,
        struct.pack("<9f7i", *box, 0, 0, 0, 0, 0, 0, 0, 2, 0, len(squares)),
    ]
    header, body = struct.pack("<i", 29), b""
    for lump in lumps:
        header += struct.pack("<2i", 124 + len(body), len(lump))
        body += lump + bytes(-len(lump) % 4)
    return header + body


def panel(screen, number):
    """The colours of a panel's quarters."""
    return seen(screen, number % COLUMNS * _PIXELS, number // COLUMNS * _PIXELS, _PIXELS, _PIXELS)


def screenshots(game, pack, level, folder, display, count=1, typed=""):
    """Unzips the pack into a copy of the game, types a command, and takes five pictures a second."""
    id1 = shutil.copytree(game / "id1", folder / "id1")
    with zipfile.ZipFile(pack) as archive:
        archive.extractall(id1)
    blank = quake.picture(8, 8, bytes(64))
    write(id1, {f"gfx/{name}.lmp": blank for name in ("conback", "loading", "pause")})
    write(id1, {"quake.rc": _SETTINGS, "test.dem": _demo(level, count, typed)})
    # The engine writes to the home folder that the password file names, whatever HOME says.
    write(folder, {"passwd": f"player:x:{os.getuid()}:{os.getgid()}::{folder}:/bin/sh\n"})
    environment = {
        "DISPLAY": display,
        "HOME": str(folder),
        "LD_PRELOAD": str(NSS_WRAPPER),
        "NSS_WRAPPER_PASSWD": str(folder / "passwd"),
        "NSS_WRAPPER_GROUP": "/etc/group",
        "LIBGL_ALWAYS_SOFTWARE": "1",
        "LP_NUM_THREADS": "1",
    }
    size = ["-width", str(COLUMNS * _PIXELS), "-height", str(ROWS * _PIXELS)]
    command = [PROGRAM, "-basedir", folder, "-window", *size, "-nosound", "-noudp", "-nolan", "-nomouse"]
    done = subprocess.run(command, env=environment, cwd=folder, input=b"", capture_output=True, timeout=120)
    files = sorted(folder.rglob("spasm*.*"))
    assert len(files) == count, (done.stdout + done.stderr).decode("latin-1")
    return [Image.open(file).convert("RGB") for file in files]


def _demo(level, count, typed):
    """What a server would send to a player who stands still, a message for each tenth of a second."""
    models = f"maps/{level}.bsp\0\0".encode()
    server_info = struct.pack("<BiBB", 11, 15, 1, 0) + b"Test\0" + models + b"\0"
    steady_light, view_from_player = b"\x0c\0m\0", b"\x05\1\0"
    sign_on = [b"\x19" + bytes([stage]) for stage in (1, 2, 3)]
    messages = [server_info + steady_light + view_from_player, *sign_on]
    commands = [typed] + [""] * 7 + ["screenshot", ""] * count + ["", "toggleconsole; quit", "", ""]
    for tick, command in enumerate(commands):
        time = struct.pack("<Bf", 7, 1.05 + tick / 10)
        alive_with_eyes_at_the_origin = struct.pack("<BHbih6x", 15, 0x201, 0, 0, 100)
        player = b"\x80\1"
        messages.append(time + alive_with_eyes_at_the_origin + player + f"\x09{command}\n\0".encode())
    return b"-1\n" + b"".join(struct.pack("<i12x", len(message)) + message for message in messages)
