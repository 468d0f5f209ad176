"""The live preview's server, as a browser meets it."""

import http.client
import io
import json
import os
import queue
import random
import signal
import socket
import subprocess
import sys
import threading
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from urllib.parse import quote, urlencode, urlsplit

import pytest
from PIL import Image, ImageChops

import modpipe
from modpipe.files.memory import Memory
from modpipe.images import png
from modpipe.images.picture import KEY_COLOUR, Picture
from modpipe.materials.looks import bloom
from modpipe.previews import page_files, server
from tests.games import dark_forces_files, doom_files, quake_files
from tests.support import (
    SAMPLES,
    cache_entries,
    command,
    encoded,
    indexed,
    make_mod,
    picture,
    run,
    snapshot,
    write,
)

REACTOR = SAMPLES / "mods" / "reactor"


class Site:
    def __init__(self, url):
        self.url = url

    def get(self, path, **headers):
        with closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=60)) as connection:
            connection.request(headers.pop("method", "GET"), path, headers=headers)
            response = connection.getresponse()
            response.body = response.read()
            return response

    def api(self, document, **query):
        response = self.get(f"/api/{document}?{urlencode(query)}")
        assert response.status == 200, response.body
        return json.loads(response.body)

    def cards(self):
        return {card["key"]: card for card in self.api("overview")["mission"]}

    def image(self, art, view="full", frame=0, **query):
        response = self.get(f"/art/{art}-{frame}-{view}.png?{urlencode(query)}")
        assert response.status == 200, response.body
        return Image.open(io.BytesIO(response.body)).convert("RGBA")

    def overview_when(self, condition):
        overview = self.api("overview")
        while not condition(overview):
            overview = self.api("overview", after=overview["version"])
        return overview


@contextmanager
def serving(mod, **options):
    stop, urls = threading.Event(), queue.Queue()
    options = {"port": 0, "open_browser": False} | options
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(modpipe.preview, mod, stop=stop, ready=urls.put, **options)
        running.add_done_callback(urls.put)
        try:
            if isinstance(url := urls.get(timeout=60), str):
                yield Site(url)
        finally:
            stop.set()
        running.result()


@pytest.fixture(scope="module")
def reactor():
    with serving(REACTOR) as site:
        yield site


def test_every_picture_of_every_level_is_served_at_its_size(reactor):
    levels = [level["id"] for level in reactor.api("overview")["levels"]]
    assert levels == ["level01", "level02", "level03", "slevel01"]
    details = [
        reactor.api("detail", level=level, texture=key)
        for level in levels
        for key in reactor.api("level", level=level)["keys"]
    ]
    shots = {(s["art"], s["frame"]): s for detail in details for s in detail["after"] + detail["before"]}
    assert {shot["name"][-3:] for shot in shots.values()} == {"png", "tga", "dds", "pig"}
    for (art, frame), shot in shots.items():
        assert reactor.image(art, "full", frame).size == (shot["width"], shot["height"])
        if shot.get("lit"):
            assert sum(reactor.image(art, "glow", frame).getchannel("A").histogram()[1:]) == shot["lit"]


def test_coverage_and_explanations_are_those_of_the_commands(reactor):
    level = reactor.api("overview")["levels"][1]
    assert level["coverage"] == json.loads(modpipe.to_json(modpipe.resolve(REACTOR, 2).coverage))
    steps = reactor.api("detail", level="level02", texture="metl002")["explanation"]["steps"]
    assert steps == json.loads(modpipe.to_json(modpipe.explain(REACTOR, "metl002", 2).steps))


def test_looks_are_those_of_the_api(reactor):
    art = reactor.cards()["rock001"]["art"]
    plain, mask = Picture.of(reactor.image(art)), Picture.of(reactor.image(art, "glow").getchannel("A"))
    strong = modpipe.Look("bloom", strength=0.9, spread=0.1)
    halo = reactor.image(art, "halo", looks=modpipe.to_json([strong])).convert("RGBa")
    added = ImageChops.add(plain.image("RGB"), Image.merge("RGB", halo.split()[:3]))
    difference = ImageChops.difference(added, strong.apply(plain, mask).image("RGB"))
    assert max(difference.tobytes()) <= 1
    for look in strong, modpipe.Look("cartoon"):
        served = reactor.image(art, looks=modpipe.to_json([look]))
        assert served.tobytes() == look.apply(plain, mask).rgba().pixels != plain.pixels


def test_the_bloom_sliders_start_at_the_look_s_defaults():
    sliders = [part.partition(">")[0] for part in page_files.read("index.html").split("<input ")]
    for name, value in ("strength", bloom.STRENGTH), ("spread", bloom.SPREAD):
        assert any(f'id="{name}"' in slider and f'value="{value}"' in slider for slider in sliders)


def test_what_a_rule_makes_glow_stays_lit_in_the_dark(reactor):
    art = reactor.cards()["rock001"]["art"]
    dark = reactor.image(art, looks='[{"name": "shade", "light": 0}]', level="level01", texture="rock001")
    layers = dark, reactor.image(art), reactor.image(art, "glow").getchannel("A")
    pixels = list(zip(*(layer.get_flattened_data() for layer in layers), strict=True))
    assert {shaded == plain for shaded, plain, lit in pixels if lit} == {True}
    assert max(max(shaded[:3]) for shaded, _, lit in pixels if not lit) < 60


def doom(folder):
    write(folder, {"doom2.wad": doom_files.iwad()})
    return "map01", "plain"


def quake(folder):
    maps = {"maps/e1m1.bsp": quake_files.bsp(["*wall", "+0button", "+1button"])}
    write(folder, {"id1/pak0.pak": quake_files.pak(quake_files.GFX | maps)})
    return "e1m1", "*wall"


def dark_forces(folder):
    dark_forces_files.write_game(folder)
    return "talay", "wall"


@pytest.mark.parametrize("game", [doom, quake, dark_forces])
def test_each_game_shows_its_stock_beside_the_replacement_and_shades_it(tmp_path, game):
    level, key = game(tmp_path)
    with serving(make_mod(tmp_path, f"[{level}]\n{key}: new", ["new.png"])) as site:
        assert key in site.api("level", level=level)["keys"]
        detail = site.api("detail", level=level, texture=key)
        assert site.image(detail["card"]["art"], "thumb").getpixel((0, 0)) == (90, 90, 90, 255)
        stock, dark = detail["card"]["stock"], '[{"name": "shade-smooth", "light": 0.5}]'
        assert detail["shades"] >= 32
        assert site.image(stock, looks=dark, level=level, texture=key) != site.image(stock)


def test_frames_with_names_of_their_own_play_together(tmp_path):
    doom(tmp_path)
    with serving(make_mod(tmp_path, textures=["nukage3.png"])) as site:
        detail = site.api("detail", level="map01", texture="nukage3")
    names = ["NUKAGE1 in doom2.wad", "ODD in doom2.wad", "mods/m/textures/nukage3.png"]
    assert [shot["name"] for shot in detail["after"]] == names
    assert (detail["start"], len(detail["before"]), detail["card"]["frames"]) == (2, 3, 3)


def test_sixteen_bit_grey_keeps_its_shades(tmp_path):
    grey = Image.frombytes("I;16", (4, 1), bytes.fromhex("0000 4040 8080 ffff"))
    with serving(make_mod(tmp_path, textures={"grey.png": encoded(grey)})) as site:
        for view in "thumb", "full":
            assert site.image(site.cards()["grey"]["art"], view).tobytes()[::4] == bytes([0, 64, 128, 255])


def test_descent_s_key_colour_is_a_hole(tmp_path):
    files = {
        "a.png": picture(KEY_COLOUR),
        "b.png": indexed([0], palette=bytes(KEY_COLOUR) * 256),
        "c.png": None,
    }
    with serving(make_mod(tmp_path, textures=files)) as site:
        assert [site.image(card["art"]).getpixel((0, 0))[3] for card in site.cards().values()] == [0, 0, 255]


def test_a_save_gives_a_new_picture_and_retires_the_old_without_touching_the_mod(tmp_path):
    mod = make_mod(tmp_path, textures=["wall.png"])
    with serving(mod) as site:
        old = site.cards()["wall"]["art"]
        write(mod, {"textures/wall.png": picture((255, 0, 0))})
        saved = snapshot(tmp_path)
        site.overview_when(lambda overview: overview["mission"][0].get("art") not in (old, None))
        assert site.image(site.cards()["wall"]["art"]).getpixel((0, 0)) == (255, 0, 0, 255)
        assert site.get(f"/art/{old}-0-full.png").status == 404
    assert snapshot(tmp_path) == saved
    assert sorted(os.listdir(mod)) == ["texture-mappings.txt", "textures"]


def test_pictures_outside_the_trusted_folders_are_served_only_when_allowed(tmp_path):
    private = write(tmp_path / "private", {"photo.png": picture((1, 2, 3))})
    mod = make_mod(tmp_path / "game", f"[mission]\nwall: {private / 'photo'}", ["floor.png"])
    if sys.platform != "win32":
        (mod / "textures" / "linked.png").symlink_to(private / "photo.png")
    with serving(mod, allow=[private]) as site:
        art = site.cards()["wall"]["art"]
        assert site.image(art).getpixel((0, 0)) == (1, 2, 3, 255)
    with serving(mod) as site:
        assert [key for key, card in site.cards().items() if "art" in card] == ["floor"]
        assert site.api("detail", level="mission", texture="wall")["after"] == []
        assert {site.get(f"/art/{art}-0-{view}.png").status for view in ("thumb", "full")} == {404}


def test_a_file_that_changed_since_the_build_is_not_served_in_its_place(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "modpipe.builds.file_watcher.FileWatcher.wait", lambda self, stop, _: stop.wait() and ()
    )
    mod = make_mod(tmp_path, textures=["wall.png"])
    with serving(mod) as site:
        write(mod, {"textures/wall.png": picture((1, 2, 3))})
        assert site.get(f"/art/{site.cards()['wall']['art']}-0-full.png").status == 404


def test_only_this_machine_may_ask_and_only_to_read(reactor):
    assert urlsplit(reactor.url).hostname == "127.0.0.1"
    assert reactor.get("/api/overview", Host="rebound.invalid").status == 400
    assert reactor.get("/api/overview", Host="localhost.invalid:80").status == 400
    assert reactor.get("/api/overview", Host="localhost:1234").status == 200
    assert reactor.get("/api/overview", method="POST").status == 405
    policy = reactor.get("/").headers["content-security-policy"]
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy
    for path in "/../run.py", "/..%2Frun.py", "/..%5Cpage%5Cmain.js", "/art/../main.js", "/manifest.json":
        assert reactor.get(path).status == 404


def test_garbled_requests_are_refused_without_a_server_error(reactor):
    art, chance = reactor.cards()["ceil020"]["art"], random.Random(4)
    looks = '[{"name":"shade","light":3},{"name":"bloom","strength":0.5}]'
    sound = [f"/art/{art}-0-full.png?looks={looks}&texture=x", "/api/detail?level=level01&texture=door01"]
    statuses = set()
    for _ in range(150):
        text = chance.choice(sound)
        at = chance.randrange(5, len(text))
        text = text[:at] + chance.choice(["", "9", "-", "e999", "\0", "é", '"', "%ff"]) + text[at + 1 :]
        statuses.add(reactor.get(quote(text, safe="/?&=%")).status)
    assert statuses == {200, 400, 404}


def test_a_taken_port_gives_way_to_the_next_unless_it_was_asked_for(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refusal = run("preview", tmp_path, "--no-open", "--port", port, status=2).stderr
        assert f"port {port}: another program is using it" in refusal
        opened = queue.Queue()
        monkeypatch.setattr(webbrowser, "open", opened.put)
        monkeypatch.setattr(server, "FIRST_PORT", port)
        with serving(tmp_path, port=None, open_browser=True, read_only=True) as site:
            assert opened.get(timeout=30) == site.url
            assert urlsplit(site.url).port != port


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_ends_it_cleanly_while_a_page_waits():
    arguments = command("preview", REACTOR, "--no-open", "--port", 0)
    with subprocess.Popen(
        arguments,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            site = Site(process.stdout.readline().split()[-1])
            with closing(http.client.HTTPConnection(urlsplit(site.url).netloc)) as waiting:
                waiting.request("GET", f"/api/overview?after={site.api('overview')['version']}")
                site.get("/")
                process.send_signal(signal.SIGINT)
                assert (process.communicate(timeout=20)[1], process.returncode) == ("", 0)
        finally:
            process.kill()


def test_large_art_gets_a_small_thumbnail_that_is_kept_and_mended(tmp_path):
    mod = make_mod(tmp_path, textures={"wall.tga": picture((9, 8, 7), (1024, 512), "tga")})
    with serving(mod) as site:
        art = site.cards()["wall"]["art"]
        assert site.image(art, "thumb").size == (256, 128)
        [kept] = [entry for entry in cache_entries() if png.MAGIC in entry.read_bytes()]
        kept.write_bytes(kept.read_bytes()[:60])
        assert site.image(art, "thumb").getpixel((0, 0)) == (9, 8, 7, 255)
        assert kept.read_bytes().endswith(png.END)


def test_memory_keeps_what_was_used_last():
    memory, made = Memory(limit=250_000), []
    for key in "abacab":
        memory.get(key, lambda key=key: made.append(key), lambda _: 100_000)
    assert made == list("abcb")


def test_a_large_png_is_served_as_it_was_saved_but_without_its_colour_profile(tmp_path):
    doom(tmp_path)
    art = Image.linear_gradient("L").resize((1100, 1100)).convert("RGB")
    plain, profiled = encoded(art), encoded(art, icc_profile=b"any profile")
    with serving(make_mod(tmp_path, textures={"plain.png": profiled})) as site:
        assert site.get(f"/art/{site.cards()['plain']['art']}-0-full.png").body == plain != profiled


def test_a_large_png_still_gets_back_the_holes_that_it_lost(tmp_path):
    rows = [
        [None if 4 <= x < 12 and 4 <= y < 12 else 20 + 5 * x + 9 * y for x in range(16)] for y in range(16)
    ]
    lumps = [*doom_files.iwad_lumps(), *doom_files.between("S", [("GRATA0", doom_files.patch(rows))])]
    write(tmp_path, {"doom2.wad": doom_files.wad(lumps, b"IWAD")})
    art = Image.frombytes("RGBA", (16, 16), doom_files.rgba(rows)).convert("RGB")
    files = {"grata0.png": encoded(art.resize((1088, 1088), Image.Resampling.NEAREST))}
    with serving(make_mod(tmp_path, textures=files)) as site:
        assert site.image(site.cards()["grata0"]["art"]).getpixel((544, 544))[3] == 0
