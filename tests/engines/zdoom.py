"""Test maps for Doom, and their pictures in ViZDoom, which is ZDoom 2.8's renderer and has no brightmaps.

A map is a room whose far wall is a row of panels. Run as a program, this takes the picture.
"""

import subprocess
import sys

from PIL import Image

from tests.engines.paint import seen
from tests.games import doom_files as doom

PANELS, WIDTH, HEIGHT = 8, 64, 128

_DISTANCE = PANELS * WIDTH // 2  # so that the panels fill a view of 90 degrees
_PIXELS = 80, 192  # of a panel
_TOP = 110


def room(walls, floor="FLAT1", fence=None, thing=None):
    """MAP01's lumps. A `fence` hangs just before the first panel, and a `thing` stands in the middle."""
    walls = [*walls, *[walls[0]] * (PANELS + 3 - len(walls))]
    corners = [(_DISTANCE, _DISTANCE - number * WIDTH) for number in range(PANELS + 1)]
    corners += [(-32, -_DISTANCE), (-32, _DISTANCE)]
    lines = [
        f"v1 = {number}; v2 = {(number + 1) % len(corners)}; sidefront = {number};"
        for number in range(len(corners))
    ]
    if fence:
        lines.append("v1 = 11; v2 = 12; sidefront = 11; sideback = 12; twosided = true;")
        corners += [(_DISTANCE - 2, _DISTANCE - 1), (_DISTANCE - 2, _DISTANCE - WIDTH)]
        walls += [fence, fence]
    blocks = [
        'namespace = "zdoom";',
        "thing { x = 0.0; y = 0.0; type = 1; single = true; skill3 = true; }",
        f'sector {{ heightceiling = {HEIGHT}; lightlevel = 255; texturefloor = "{floor}";'
        ' textureceiling = "FLAT1"; }',
        *(f"vertex {{ x = {x}.0; y = {y}.0; }}" for x, y in corners),
        *(f"linedef {{ {line} }}" for line in lines),
        *(f'sidedef {{ sector = 0; texturemiddle = "{wall}"; }}' for wall in walls),
    ]
    if thing:
        blocks.append(
            f"thing {{ x = {_DISTANCE // 2}.0; y = 0.0; type = {thing}; single = true; skill3 = true; }}"
        )
    return doom.udmf_map("MAP01", "\n".join(blocks).encode())


def panel(screen, number):
    """The colours of a panel's quarters."""
    return seen(screen, number * _PIXELS[0], _TOP, *_PIXELS)


def floor(screen):
    return screen.getpixel((300, 420))


def screenshot(iwad, pack, folder):
    """The engine leaves files in the working folder, so it gets a process of its own."""
    command = [sys.executable, "-m", __name__, iwad, pack]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return Image.open(folder / "screen.png").convert("RGB")


def _play(iwad, pack):
    import vizdoom

    game = vizdoom.DoomGame()
    game.set_doom_game_path(iwad)
    game.set_doom_scenario_path(pack)
    game.add_game_args("-nomonsters -noautoload")
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_640X480)
    game.set_screen_format(vizdoom.ScreenFormat.RGB24)
    game.set_episode_start_time(12)
    for switch in game.set_window_visible, game.set_render_hud, game.set_render_weapon:
        switch(False)
    game.init()
    Image.fromarray(game.get_state().screen_buffer).save("screen.png")
    game.close()


if __name__ == "__main__":
    _play(*sys.argv[1:])
