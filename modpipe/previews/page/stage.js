// The canvas: zoom, pan, tiling and the divider between before and after.

import { $, clamp } from "./dom.js";

const ZOOMS = [1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32];
const PADDING = 12;
const WHEEL_NOTCH = 60;

const canvas = $("canvas");
const context = canvas.getContext("2d");

// A side is `{ shot, image, glow, light, emissive }`; `light` below 1 dims all of `image` but `glow`.
let scene = { before: null, after: null, tiles: 1 };
let zoom = null; // screen pixels for each of the texture's; null fits it
let pan = { x: 0, y: 0 };
let split = 0.5;
let wheel = 0;

export function setScene(next) {
  scene = next;
  draw();
}

export function fit() {
  zoom = null;
  pan = { x: 0, y: 0 };
  draw();
}

/** One step in (1) or out (-1), keeping still the point that lies `about` the middle. */
export function stepZoom(direction, about = { x: 0, y: 0 }) {
  if (!scene.after) return;
  const old = scale();
  zoom = (direction > 0 ? ZOOMS.find((z) => z > old) : ZOOMS.findLast((z) => z < old)) ?? old;
  pan = { x: about.x + ((pan.x - about.x) * zoom) / old, y: about.y + ((pan.y - about.y) * zoom) / old };
  draw();
}

function scale() {
  const { width, height } = scene.after.shot;
  const room = (length) => Math.max(1, length - 2 * PADDING * devicePixelRatio) / scene.tiles;
  const fitting = Math.min(room(canvas.width) / width, room(canvas.height) / height);
  return zoom ?? (fitting >= 2 ? Math.floor(fitting) : fitting); // whole pixels stay square
}

function draw() {
  const { before, after, tiles } = scene;
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio); // which also clears it
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  $("stage").classList.toggle("split", Boolean(before));
  $("divider").style.left = `${split * 100}%`;
  $("grip").ariaValueNow = Math.round(split * 100);
  $("zoom").textContent = after ? `${Math.round(scale() * 100)}%` : "Fit";
  if (!after) return;
  const [width, height] = [after.shot.width, after.shot.height].map((side) =>
    Math.max(1, Math.round(side * scale())),
  );
  const slack = (side, length) => Math.max(0, (side * tiles - length) / 2 + PADDING);
  const [dx, dy] = [slack(width, canvas.width), slack(height, canvas.height)];
  pan = { x: clamp(pan.x, -dx, dx), y: clamp(pan.y, -dy, dy) };
  canvas.classList.toggle("movable", dx + dy > 1);
  const left = Math.round((canvas.width - width * tiles) / 2 + pan.x);
  const top = Math.round((canvas.height - height * tiles) / 2 + pan.y);
  const edge = before ? Math.round(split * canvas.width) : 0;
  if (before) paint(before, [left, top, width, height], 0, edge);
  paint(after, [left, top, width, height], edge, canvas.width);
}

function paint({ image, glow, light, emissive }, [left, top, width, height], from, to) {
  const { tiles } = scene;
  const stamp = (picture) => {
    context.imageSmoothingEnabled = width < picture.naturalWidth;
    context.imageSmoothingQuality = "high";
    for (let n = 0; n < tiles * tiles; n++) {
      context.drawImage(
        picture,
        left + (n % tiles) * width,
        top + Math.floor(n / tiles) * height,
        width,
        height,
      );
    }
  };
  const cover = (colour, operation) => {
    context.globalCompositeOperation = operation;
    context.fillStyle = colour;
    context.fillRect(left, top, width * tiles, height * tiles);
  };
  context.save();
  context.beginPath();
  context.rect(from, 0, to - from, canvas.height);
  context.clip();
  if (emissive) {
    if (glow) stamp(glow);
    if (emissive === "mask") cover("white", "source-atop");
    cover("black", "destination-over");
  } else if (image) {
    stamp(image);
    if (light < 1) cover(`rgb(0 0 0 / ${1 - light})`, "source-atop");
    if (light < 1 && glow) stamp(glow);
  }
  context.restore();
}

function onDrag(element, move) {
  element.addEventListener("pointerdown", (start) => {
    element.setPointerCapture(start.pointerId);
    let last = start;
    element.onpointermove = (event) => {
      move(event, event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
      draw();
    };
  });
  element.addEventListener("lostpointercapture", () => (element.onpointermove = null));
}

onDrag(canvas, (_, dx, dy) => (pan = { x: pan.x + dx * devicePixelRatio, y: pan.y + dy * devicePixelRatio }));
onDrag($("divider"), (event) => {
  const box = canvas.getBoundingClientRect();
  split = clamp((event.clientX - box.left) / box.width, 0, 1);
});
$("grip").addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -0.05, ArrowRight: 0.05, Home: -1, End: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  split = clamp(split + step, 0, 1);
  draw();
});
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  wheel += event.deltaY; // a touchpad sends many small steps
  if (Math.abs(wheel) < WHEEL_NOTCH) return;
  const about = {
    x: event.offsetX * devicePixelRatio - canvas.width / 2,
    y: event.offsetY * devicePixelRatio - canvas.height / 2,
  };
  stepZoom(-Math.sign(wheel), about);
  wheel = 0;
});
canvas.addEventListener("dblclick", fit);
new ResizeObserver(draw).observe($("stage"));
