// Textures against levels. Only the rows and columns in view exist.

import { MISSION, go } from "./address.js";
import { isFaulty, levelName } from "./build.js";
import { $, clamp, inView, make, recycler, revealing } from "./dom.js";
import { thumbnail } from "./thumbnail.js";

// As in the style sheet.
const NAME_WIDTH = 136;
const CELL_WIDTH = 72;
const ROW_HEIGHT = 56;
const HEAD_HEIGHT = 36;

const matrix = $("matrix");
const head = matrix.appendChild(
  make("div.head", { role: "row" }, make("b.name", { role: "columnheader" }, "Texture")),
);
const sheet = matrix.appendChild(make("div.sheet", { role: "rowgroup" }));
const keepHeads = recycler(head);
const keepRows = recycler(sheet);
const keepCells = new WeakMap();

let shown = { keys: [], scopes: [], texture: "" };
let cursor = { key: "", scope: MISSION };

/** The textures for which the mission's or any level's card passes. Those that some level changes come first. */
export function matrixKeys(build, passes) {
  const cards = [...build.overview.mission, ...build.overview.levels.flatMap((level) => level.own)];
  const keys = [...new Set(cards.filter(passes).map((card) => card.key))].sort();
  return keys.sort((a, b) => build.overridden.has(b) - build.overridden.has(a));
}

export function showMatrix(build, keys, level, texture) {
  const moved = texture && (texture !== shown.texture || level !== shown.level);
  shown = { build, keys, scopes: build.scopes, level, texture };
  if (texture) cursor = { key: texture, scope: level };
  head.style.width = sheet.style.width = `${NAME_WIDTH + build.scopes.length * CELL_WIDTH}px`;
  sheet.style.height = `${keys.length * ROW_HEIGHT}px`;
  matrix.ariaRowCount = keys.length + 1;
  if (moved) reveal();
  draw();
}

const cursorPlace = () => [shown.keys.indexOf(cursor.key), shown.scopes.indexOf(cursor.scope)];

function reveal() {
  const [row, column] = cursorPlace();
  if (row < 0) return;
  matrix.scrollTop = revealing(
    matrix.scrollTop,
    matrix.clientHeight - HEAD_HEIGHT,
    row * ROW_HEIGHT,
    ROW_HEIGHT,
  );
  matrix.scrollLeft = revealing(
    matrix.scrollLeft,
    matrix.clientWidth - NAME_WIDTH,
    column * CELL_WIDTH,
    CELL_WIDTH,
  );
}

function draw() {
  const { build, keys, scopes, level, texture } = shown;
  const rows = inView(matrix.scrollTop, matrix.clientHeight, ROW_HEIGHT, keys.length);
  const columns = inView(matrix.scrollLeft, matrix.clientWidth - NAME_WIDTH, CELL_WIDTH, scopes.length);
  const place = (element, offset) => {
    element.style.left = `${NAME_WIDTH + columns[offset] * CELL_WIDTH}px`;
    element.ariaColIndex = columns[offset] + 2;
  };
  const across = columns.map((column) => scopes[column]);
  const heading = (scope) => make("span.cell", { role: "columnheader", title: scope }, levelName(scope));
  const row = (key) =>
    make("div.line", { role: "row" }, make("b.name", { role: "rowheader", title: key }, key));
  keepHeads(across.map((scope) => [scope, () => heading(scope)])).forEach(place);
  matrix.removeAttribute("aria-activedescendant");
  keepRows(rows.map((index) => [keys[index], () => row(keys[index])])).forEach((line, offset) => {
    const key = keys[rows[offset]];
    line.style.top = `${rows[offset] * ROW_HEIGHT}px`;
    line.ariaRowIndex = rows[offset] + 2;
    if (!keepCells.has(line)) keepCells.set(line, recycler(line));
    const wanted = across.map((scope) => {
      const facts = [key, scope, ...standing(build, key, scope)];
      return [JSON.stringify(facts), () => cell(...facts)];
    });
    keepCells
      .get(line)(wanted)
      .forEach((element, at) => {
        place(element, at);
        element.id = `cell-${rows[offset]}-${columns[at]}`;
        element.ariaSelected = key === texture && across[at] === level;
        if (element.classList.toggle("cursor", key === cursor.key && across[at] === cursor.scope)) {
          matrix.setAttribute("aria-activedescendant", element.id);
        }
      });
  });
}

/** How a texture stands in a level, and its card if the level has one of its own. */
function standing(build, key, scope) {
  const level = build.levels.get(scope);
  const card = (level?.own ?? build.mission).get(key);
  if (card) return [level ? "own" : "base", card];
  if (level?.used && !level.used.has(key)) return ["unused"];
  return [build.mission.has(key) ? "same" : "none"];
}

const MEANINGS = { unused: "not on this level’s surfaces", same: "as in the mission", none: "not replaced" };

function cell(key, scope, kind, card) {
  const title = `${key} in ${levelName(scope)}: ${card?.origin ?? MEANINGS[kind]}`;
  const element = make(
    `div.cell.${kind}.${card && isFaulty(card) ? "error" : ""}`,
    { role: "gridcell", title, "aria-label": title },
    card &&
      make("div.slot", {}, card.art ? thumbnail(card.art) : make("span", {}, isFaulty(card) ? "!" : "…")),
  );
  element.onclick = () => go({ level: scope, texture: key });
  return element;
}

matrix.addEventListener("keydown", (event) => {
  const page = Math.floor(matrix.clientHeight / ROW_HEIGHT);
  const arrows = {
    ArrowLeft: [0, -1],
    ArrowRight: [0, 1],
    ArrowUp: [-1, 0],
    ArrowDown: [1, 0],
    Enter: [0, 0],
  };
  const jumps = { PageUp: [-page, 0], PageDown: [page, 0], Home: [-Infinity, 0], End: [Infinity, 0] };
  const step = { ...arrows, ...jumps }[event.key];
  if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const [row, column] = cursorPlace();
  cursor = {
    key: shown.keys[clamp(row + step[0], 0, shown.keys.length - 1)],
    scope: shown.scopes[clamp(column + step[1], 0, shown.scopes.length - 1)],
  };
  reveal();
  if (shown.texture || event.key === "Enter") go({ level: cursor.scope, texture: cursor.key }, shown.texture);
  draw();
});
matrix.addEventListener("scroll", draw);
new ResizeObserver(draw).observe(matrix);
