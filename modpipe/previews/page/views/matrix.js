// Textures against levels. Only the rows and columns in view exist.

import { go, MISSION } from "page/data/address.js";
import { isFaulty } from "page/data/build.js";
import { cardFilter } from "page/data/card_filter.js";
import { clamp, make, onResize } from "page/dom.js";
import { CARD_FILTERS } from "page/shell/filters.js";
import { thumbnail } from "page/thumbnail.js";
import { noTextures } from "page/views/advice.js";
import { ListPane } from "page/views/list_pane.js";
import { inView, Recycler, revealing } from "page/views/scrolling.js";
import { count, levelName } from "page/wording.js";

// These sizes are also in the style sheet.
const NAME_WIDTH = 136;
const CELL_WIDTH = 72;
const ROW_HEIGHT = 56;
const HEAD_HEIGHT = 36;

/** @type {Record<string, string>} */
const MEANINGS = {
  own: "a level’s own",
  same: "as in the mission",
  none: "not replaced",
  unused: "not on this level’s surfaces",
};

/** @type {ViewType} */
export const matrixView = {
  id: "matrix",
  title: "Matrix",
  listsLevels: false,
  filters: CARD_FILTERS,
  mount: (root, page, signal) => new Matrix(root, page, signal),
};

class Matrix {
  #head = make(
    "div",
    { class: "head", role: "row" },
    make("b", { class: "name", role: "columnheader" }, "Texture"),
  );
  #sheet = make("div", { class: "sheet", role: "rowgroup" });
  #headings = new Recycler(this.#head);
  #rows = new Recycler(this.#sheet);
  /** @type {WeakMap<HTMLElement, Recycler>} */
  #cells = new WeakMap();
  /** @type {PageState | undefined} */
  #state;
  /** @type {string[]} */
  #keys = [];
  #cursor = { texture: "", level: MISSION };
  #page;
  #pane;
  #box;

  /** @param {HTMLElement} root @param {Page} page @param {AbortSignal} signal */
  constructor(root, page, signal) {
    this.#page = page;
    this.#pane = new ListPane(root, page, signal, {
      id: "matrix",
      role: "grid",
      "aria-label": "Textures against levels",
    });
    this.#box = this.#pane.scroller;
    this.#box.append(this.#head, this.#sheet);
    this.#box.onscroll = () => this.#draw();
    onResize(this.#box, () => this.#draw(), signal);
  }

  /** @param {PageState} state */
  show(state) {
    const { build, at } = state;
    const old = this.#state?.at;
    this.#state = state;
    this.#keys = matchingKeys(build, at);
    if (at.texture) this.#cursor = { texture: at.texture, level: at.level };
    this.#pane.show(state, {
      summary: [
        make("b", {}, count(this.#keys.length, "texture")),
        ...["own", "same", "none"].map((kind) => make("span", { class: `legend ${kind}` }, MEANINGS[kind])),
        build.overview.levels.some((level) => level.used) && `blank: ${MEANINGS.unused}`,
      ],
      advice: this.#keys.length ? null : noTextures(state, this.#page.source.isLive),
      layOut: () => {
        this.#head.style.width =
          this.#sheet.style.width = `${NAME_WIDTH + build.scopes.length * CELL_WIDTH}px`;
        this.#sheet.style.height = `${this.#keys.length * ROW_HEIGHT}px`;
        return ROW_HEIGHT;
      },
    });
    this.#box.ariaRowCount = String(this.#keys.length + 1);
    if (at.texture && (at.texture !== old?.texture || at.level !== old.level)) this.#reveal(build.scopes);
    this.#draw();
  }

  focus() {
    this.#box.focus();
  }

  /** @param {KeyboardEvent} event */
  press({ key }) {
    const page = Math.floor(this.#box.clientHeight / ROW_HEIGHT);
    /** @type {Record<string, number[] | undefined>} */
    const steps = {
      ...{ ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0], Enter: [0, 0] },
      ...{ PageUp: [-page, 0], PageDown: [page, 0], Home: [-Infinity, 0], End: [Infinity, 0] },
    };
    const step = steps[key];
    if (!step || !this.#state || !this.#keys.length) return false;
    const { build, at } = this.#state;
    const [row, column] = [
      this.#keys.indexOf(this.#cursor.texture),
      build.scopes.indexOf(this.#cursor.level),
    ];
    this.#cursor = {
      texture: this.#keys[clamp(row + step[0], 0, this.#keys.length - 1)],
      level: build.scopes[clamp(column + step[1], 0, build.scopes.length - 1)],
    };
    this.focus();
    this.#reveal(build.scopes);
    if (at.texture || key === "Enter") go(this.#cursor, Boolean(at.texture));
    this.#draw();
    return true;
  }

  /** @param {string[]} scopes */
  #reveal(scopes) {
    const [row, column] = [this.#keys.indexOf(this.#cursor.texture), scopes.indexOf(this.#cursor.level)];
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.#box;
    if (row < 0) return;
    this.#box.scrollTo(
      revealing(scrollLeft, clientWidth - NAME_WIDTH, column * CELL_WIDTH, CELL_WIDTH),
      revealing(scrollTop, clientHeight - HEAD_HEIGHT, row * ROW_HEIGHT, ROW_HEIGHT),
    );
  }

  #draw() {
    if (!this.#state) return;
    const { scopes } = this.#state.build;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.#box;
    const rows = inView(scrollTop, clientHeight, ROW_HEIGHT, this.#keys.length);
    const columns = inView(scrollLeft, clientWidth - NAME_WIDTH, CELL_WIDTH, scopes.length);
    const headings = this.#headings.keep(
      columns.map((column) => [scopes[column], () => heading(scopes[column])]),
    );
    for (const [offset, element] of headings.entries()) place(element, columns[offset]);
    this.#box.removeAttribute("aria-activedescendant");
    const lines = this.#rows.keep(rows.map((row) => [this.#keys[row], () => line(this.#keys[row])]));
    for (const [offset, element] of lines.entries())
      this.#drawRow(this.#state, element, rows[offset], columns);
  }

  /** @param {PageState} state @param {HTMLElement} element @param {number} row @param {number[]} columns */
  #drawRow({ build, at }, element, row, columns) {
    const key = this.#keys[row];
    element.style.top = `${row * ROW_HEIGHT}px`;
    element.ariaRowIndex = String(row + 2);
    const recycler = this.#cells.get(element) ?? new Recycler(element);
    this.#cells.set(element, recycler);
    const cells = recycler.keep(
      columns.map((column) => {
        const facts = standing(build, key, build.scopes[column]);
        return [JSON.stringify(facts), () => cellElement(this.#page, facts)];
      }),
    );
    cells.forEach((cell, offset) => {
      const scope = build.scopes[columns[offset]];
      place(cell, columns[offset]);
      cell.id = `cell-${row}-${columns[offset]}`;
      cell.ariaSelected = String(key === at.texture && scope === at.level);
      if (cell.classList.toggle("cursor", key === this.#cursor.texture && scope === this.#cursor.level)) {
        this.#box.setAttribute("aria-activedescendant", cell.id);
      }
    });
  }
}

/**
 * The textures for which the mission's or any level's card passes. Those that some level changes come first.
 * @param {Build} build
 * @param {Address} at
 */
function matchingKeys(build, at) {
  const cards = [...build.overview.mission, ...build.overview.levels.flatMap((level) => level.own)];
  const keys = new Set(cards.filter(cardFilter(build, { ...at, level: MISSION })).map((card) => card.key));
  return [...keys].sort().sort((a, b) => Number(build.overridden.has(b)) - Number(build.overridden.has(a)));
}

/**
 * How a texture stands in a level, with its card if the level has one of its own.
 * @param {Build} build
 * @param {string} key
 * @param {string} scope
 */
function standing(build, key, scope) {
  const level = build.levels.get(scope);
  const card = (level?.own ?? build.mission).get(key);
  if (card) return { key, scope, kind: level ? "own" : "base", card };
  if (level?.used && !level.used.has(key)) return { key, scope, kind: "unused" };
  return { key, scope, kind: build.mission.has(key) ? "same" : "none" };
}

/** @param {HTMLElement} element @param {number} column */
function place(element, column) {
  element.style.left = `${NAME_WIDTH + column * CELL_WIDTH}px`;
  element.ariaColIndex = String(column + 2);
}

/** @param {string} scope */
const heading = (scope) =>
  make("span", { class: "cell", role: "columnheader", title: scope }, levelName(scope));

/** @param {string} key */
const line = (key) =>
  make(
    "div",
    { class: "line", role: "row" },
    make("b", { class: "name", role: "rowheader", title: key }, key),
  );

/** @param {Page} page @param {ReturnType<typeof standing>} facts */
function cellElement(page, { key, scope, kind, card }) {
  const title = `${key} in ${levelName(scope)}: ${card?.origin ?? MEANINGS[kind]}`;
  const faulty = card && isFaulty(card);
  const picture = card?.art ? thumbnail(page.source, card.art) : make("span", {}, faulty ? "!" : "…");
  const element = make(
    "div",
    { class: `cell ${kind} ${faulty ? "error" : ""}`, role: "gridcell", title, "aria-label": title },
    card && make("div", { class: "slot" }, picture),
  );
  element.onclick = () => page.open(key, scope);
  return element;
}
