// The controls under the canvas, and the pictures that they call for. Every look is drawn by modpipe itself.

import { current, go, toggle } from "./address.js";
import { $, press } from "./dom.js";
import { isLive, pictureUrl } from "./source.js";
import { fit, setScene, stepZoom } from "./stage.js";

const MIN_FRAME_MS = 30;
const KEPT_PIXELS = 1 << 26;

const images = new Map(); // by address, the one used last at the end
let shown = null; // the detail, with its level and the mod's encoding
let frame = 0;
let playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
let comparing = true;
let timer;
let painting = false;
let stale = false;

export function showEasel(detail, level, encoding) {
  const isAnother = detail?.card.key !== shown?.card.key;
  if (isAnother) frame = detail?.start ?? 0;
  shown = detail && { ...detail, level, encoding, shots: detail.after.length ? detail.after : detail.before };
  if (shown) frame %= shown.shots.length || 1;
  if (isAnother) fit();
  refresh();
}

/** One painting at a time, and then the newest settings: a dragged slider never queues up work. */
async function refresh() {
  clearTimeout(timer);
  showControls();
  stale = true;
  if (painting) return;
  painting = true;
  const started = performance.now();
  while (stale) {
    stale = false;
    await paint();
  }
  painting = false;
  if (!playing || !(shown?.shots.length > 1)) return;
  const period = Math.max(MIN_FRAME_MS, shown.frame_seconds * 1000);
  timer = setTimeout(() => advance(1), period - (performance.now() - started));
}

async function paint() {
  if (!shown?.shots.length) {
    $("stage-note").textContent = shown?.note || "There is no picture to show.";
    return setScene({ tiles: 1 });
  }
  const { shots, before, card, note } = shown;
  const stock =
    comparing && shown.after.length > 0 && before[Math.floor((frame * before.length) / shots.length)];
  const isStandIn = !shown.after.length && card.status !== "stock";
  const [after, old] = await Promise.all([side(shots[frame]), stock && side(stock)]);
  setScene({ after, before: old, tiles: current().tile ? 3 : 1 });
  $("stage-note").textContent = after.failed
    ? "This picture cannot be read: it is still being saved, or it is damaged."
    : note || (isStandIn ? "The replacement cannot be shown. This is the stock texture." : "");
}

const hasColormap = () => isLive && shown.shades > 0;

/** The colormap's row, or null if the light is not to go through it. The slider's last notch is "as painted". */
function shadeRow() {
  const light = $("light").valueAsNumber;
  if (light === 1 || !hasColormap() || $("shading").value === "dim") return null;
  const row = Math.min(light * shown.shades, shown.shades - 1);
  return $("shading").value === "shade" ? Math.floor(row) : Math.round(row * 100) / 100;
}

async function side(shot) {
  const { look } = current();
  const row = shadeRow();
  const light = row === null ? $("light").valueAsNumber : 1;
  const emissive = look === "emissive" && shown.encoding;
  const view = look === "cartoon" || (look === "bloom" && shot.lit) ? look : "full";
  const looks = [
    view === "cartoon" && { name: view },
    row !== null && { name: $("shading").value, light: row },
    view === "bloom" && {
      name: view,
      strength: $("strength").valueAsNumber,
      spread: $("spread").valueAsNumber,
    },
  ].filter(Boolean);
  const query = isLive &&
    looks.length && { looks: JSON.stringify(looks), level: shown.level, texture: shown.card.key };
  const [image, glow] = await Promise.all([
    !emissive && load(pictureUrl(shot.art, shot.frame, view, query)),
    shot.lit && (emissive || light < 1) && load(pictureUrl(shot.art, shot.frame, "glow")),
  ]);
  return { shot, image, glow, light, emissive, failed: !emissive && !image };
}

async function load(src) {
  const image = images.get(src) ?? Object.assign(new Image(), { src });
  images.delete(src);
  if (!image.complete) await new Promise((done) => (image.onload = image.onerror = done));
  if (!image.naturalWidth) return null;
  images.set(src, image);
  let pixels = 0;
  for (const [address, kept] of [...images].reverse()) {
    pixels += Math.max(kept.naturalWidth * kept.naturalHeight, 1 << 17);
    if (pixels > KEPT_PIXELS) images.delete(address);
  }
  return image;
}

function showControls() {
  if (!shown) return;
  const { look, tile } = current();
  const { shots } = shown;
  const glows = [...shown.after, ...shown.before].some((shot) => shot.lit);
  for (const button of $("looks").children) {
    press(button, button.value === look);
    button.disabled = !glows && button.value !== look && ["emissive", "bloom"].includes(button.value);
  }
  $("controls").hidden = !shots.length;
  $("compare").hidden = !shown.after.length || !shown.before.length;
  press($("compare"), comparing);
  press($("tile"), tile);
  $("frames").hidden = shots.length < 2;
  $("play").textContent = playing ? "Pause" : "Play";
  Object.assign($("frame"), { max: shots.length - 1, value: frame });
  $("frame-value").textContent = `#${frame} of ${shots.length}`;
  $("frames").title = shots[frame]?.name ?? "";
  $("lighting").hidden = look === "emissive";
  $("shading").hidden = !hasColormap();
  const [row, light] = [shadeRow(), $("light").valueAsNumber];
  const dimmed = row === null ? `${Math.round(light * 100)}%` : `${row} of ${shown.shades - 1}`;
  $("light-value").textContent = $("light").ariaValueText = light === 1 ? "as painted" : dimmed;
  $("bloom").hidden = look !== "bloom" || !isLive || !glows;
}

function advance(by) {
  const total = shown?.shots.length || 1;
  frame = (frame + by + total) % total;
  refresh();
}

function step(by) {
  playing = false;
  advance(by);
}

function togglePlaying() {
  playing = !playing;
  refresh();
}

function toggleComparing() {
  comparing = !comparing;
  refresh();
}

export const EASEL_KEYS = {
  c: toggleComparing,
  t: () => toggle("tile"),
  e: () => toggle("look", "emissive"),
  b: () => toggle("look", "bloom"),
  p: togglePlaying,
  ",": () => step(-1),
  ".": () => step(1),
  "+": () => stepZoom(1),
  "=": () => stepZoom(1),
  "-": () => stepZoom(-1),
  0: fit,
};

const BUTTONS = {
  compare: "c",
  tile: "t",
  play: "p",
  previous: ",",
  next: ".",
  "zoom-in": "+",
  "zoom-out": "-",
  zoom: "0",
};
for (const [id, key] of Object.entries(BUTTONS)) $(id).onclick = EASEL_KEYS[key];
for (const id of ["light", "shading", "strength", "spread"]) $(id).oninput = refresh;
for (const button of $("looks").children) button.onclick = () => go({ look: button.value }, true);
$("frame").oninput = () => step($("frame").valueAsNumber - frame);
