// A level's textures as cards. Only those in view exist.

import { go } from "./address.js";
import { SOURCES, isFaulty } from "./build.js";
import { $, clamp, count, inView, make, recycler, revealing } from "./dom.js";
import { thumbnail } from "./thumbnail.js";

const GAP = 12;
const MARGIN = 16;
const CAPTION = 50;
const MIN_WIDTH = { pair: 196, single: 140 };

const grid = $("grid");
const sheet = grid.appendChild(make("div.sheet", { role: "presentation" }));
const keep = recycler(sheet);

let shown = { cards: [], texture: "" };
let layout = { columns: 1, width: 0, height: 0 };
let cursor = ""; // the key of the card that the arrow keys move from

export function showGrid(build, level, cards, paired, texture) {
  const moved = texture && texture !== shown.texture;
  shown = { build, level, cards, paired, texture };
  cursor = texture || cursor;
  arrange();
  if (moved) reveal();
  draw();
}

const cursorIndex = () => shown.cards.findIndex((card) => card.key === cursor);
const rowTop = (index) => Math.floor(index / layout.columns) * (layout.height + GAP);

function arrange() {
  if (grid.hidden || !grid.clientWidth) return;
  const room = grid.clientWidth - 2 * MARGIN + GAP;
  const fitting = Math.floor(room / (MIN_WIDTH[shown.paired ? "pair" : "single"] + GAP));
  const columns = Math.max(fitting, room > 2 * (MIN_WIDTH.single + GAP) ? 2 : 1);
  const width = Math.floor(room / columns) - GAP;
  const height = Math.round(shown.paired ? width / 2 : width) + CAPTION;
  const rowsAbove = grid.scrollTop / (layout.height + GAP);
  const old = layout;
  layout = { columns, width, height };
  sheet.style.height = `${Math.ceil(shown.cards.length / columns) * (height + GAP) + GAP}px`;
  if (columns === old.columns && height === old.height) return;
  grid.scrollTop = ((rowsAbove * old.columns) / columns) * (height + GAP); // the same cards stay in view
  if (shown.texture) reveal();
}

function reveal() {
  const index = cursorIndex();
  if (index >= 0)
    grid.scrollTop = revealing(grid.scrollTop, grid.clientHeight, rowTop(index), layout.height + GAP);
}

function draw() {
  const { build, level, cards, paired, texture } = shown;
  const { columns, width, height } = layout;
  const rows = inView(grid.scrollTop, grid.clientHeight, height + GAP, Math.ceil(cards.length / columns));
  const first = (rows[0] ?? 0) * columns;
  const visible = cards.slice(first, first + rows.length * columns);
  const elements = keep(
    visible.map((card) => {
      const facts = [
        card,
        paired,
        build.severity(card),
        build.levels.has(level) && build.differs(card.key, level),
      ];
      return [JSON.stringify(facts), () => tile(...facts)];
    }),
  );
  grid.removeAttribute("aria-activedescendant");
  elements.forEach((element, offset) => {
    const index = first + offset;
    const left = MARGIN + (index % columns) * (width + GAP);
    element.style.cssText = `left:${left}px;top:${rowTop(index) + 3}px;width:${width}px;height:${height}px`;
    element.id = `card-${index}`;
    element.ariaPosInSet = index + 1;
    element.ariaSetSize = cards.length;
    element.ariaSelected = visible[offset].key === texture;
    if (element.classList.toggle("cursor", visible[offset].key === cursor)) {
      grid.setAttribute("aria-activedescendant", element.id);
    }
  });
}

function tile(card, paired, severity, differs) {
  const slot = (art, kind, absence) =>
    make(`div.slot.${kind}`, {}, art ? thumbnail(art) : make("span", {}, absence));
  const absence = { stock: "not replaced", replaced: "not shown" }[card.status] ?? card.status;
  const source = card.line ? `line ${card.line}` : ({ pog: "POG", game: "hi-res" }[card.via] ?? "by name");
  const element = make(
    `div.card.${card.status}`,
    { role: "option", "data-key": card.key, title: `${card.key}\n${card.origin}\n${SOURCES[card.via]}` },
    make("div.slots", {}, paired && slot(card.stock, "before", "no stock"), slot(card.art, "after", absence)),
    make(
      "div.caption",
      {},
      make("b", {}, card.key),
      card.frames > 0 &&
        make("span.mark.frames", { title: count(card.frames, "frame") }, String(card.frames)),
      card.glowing && make("span.mark.glow", { title: "Glows" }),
      differs && make("span.badge.own", { title: "Differs from the mission" }, "level"),
      severity && make(`span.badge.${severity}`, {}, isFaulty(card) ? card.status : "warning"),
    ),
    make(
      "div.origin",
      {},
      make("span", {}, card.origin.split("/").pop()),
      card.status !== "stock" && make("span", {}, source),
    ),
  );
  element.onclick = () => go({ texture: card.key });
  return element;
}

function moveCursor(index) {
  const card = shown.cards[clamp(index, 0, shown.cards.length - 1)];
  if (!card) return;
  cursor = card.key;
  reveal();
  if (shown.texture) go({ texture: cursor }, true);
  draw();
}

grid.addEventListener("keydown", (event) => {
  const { columns, height } = layout;
  const page = columns * Math.max(1, Math.floor(grid.clientHeight / (height + GAP)));
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
  const step = { ...steps, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[event.key];
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (step) moveCursor(cursorIndex() + step);
  else if ((event.key === "Enter" || event.key === " ") && cursorIndex() >= 0) go({ texture: cursor });
  else return;
  event.preventDefault();
});
grid.addEventListener("focus", () => {
  if (cursorIndex() >= 0 || !grid.matches(":focus-visible")) return;
  cursor = shown.cards[Math.ceil(grid.scrollTop / (layout.height + GAP)) * layout.columns]?.key ?? "";
  draw();
});
grid.addEventListener("scroll", draw);
new ResizeObserver(() => {
  arrange();
  draw();
}).observe(grid);
