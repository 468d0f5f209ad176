// A level's textures as a grid of cards.

import { go } from "page/data/address.js";
import { cardFilter } from "page/data/card_filter.js";
import { clamp, make, onResize } from "page/dom.js";
import { CARD_FILTERS } from "page/shell/filters.js";
import { noTextures } from "page/views/advice.js";
import { cardElement } from "page/views/card.js";
import { ListPane } from "page/views/list_pane.js";
import { inView, Recycler, revealing } from "page/views/scrolling.js";
import { count, levelName, number } from "page/wording.js";

const GAP = 12;
const MARGIN = 16;
const CAPTION = 50;
const MIN_WIDTH = { pair: 196, single: 140 };

/** @type {ViewType} */
export const texturesView = {
  id: "textures",
  title: "Textures",
  listsLevels: true,
  filters: CARD_FILTERS,
  mount: (root, page, signal) => new Grid(root, page, signal),
};

class Grid {
  #sheet = make("div", { class: "sheet", role: "presentation" });
  #recycler = new Recycler(this.#sheet);
  /** @type {PageState | undefined} */
  #state;
  /** The cards that pass the filters. @type {Card[]} */
  #cards = [];
  #paired = false;
  #layout = { columns: 1, width: 0, height: 0 };
  #cursor = ""; // The key of the card that the arrow keys move from.
  #page;
  #pane;
  #grid;

  /** @param {HTMLElement} root @param {Page} page @param {AbortSignal} signal */
  constructor(root, page, signal) {
    this.#page = page;
    this.#pane = new ListPane(root, page, signal, { id: "grid", role: "listbox", "aria-label": "Textures" });
    this.#grid = this.#pane.scroller;
    this.#grid.append(this.#sheet);
    this.#grid.onscroll = () => this.#draw();
    this.#grid.onfocus = () => this.#grid.matches(":focus-visible") && this.#placeCursor();
    onResize(this.#grid, () => this.#resize(), signal);
  }

  /** @param {PageState} state */
  show(state) {
    const { build, at, cards } = state;
    const old = this.#state?.at;
    this.#state = state;
    this.#cards = cards.filter(cardFilter(build, at));
    this.#paired = cards.some((card) => card.stock);
    this.#cursor = at.texture || this.#cursor;
    this.#pane.show(state, {
      summary: summary(state, this.#cards.length),
      advice: this.#cards.length ? null : noTextures(state, this.#page.source.isLive),
      layOut: () => this.#layOut(),
    });
    if (at.texture && (at.texture !== old?.texture || at.level !== old.level)) this.#reveal();
    this.#draw();
  }

  focus() {
    this.#grid.focus();
    this.#placeCursor();
  }

  /** @param {KeyboardEvent} event */
  press({ key }) {
    const { columns } = this.#layout;
    const page = columns * Math.max(1, Math.floor(this.#grid.clientHeight / this.#rowHeight));
    /** @type {Record<string, number | undefined>} */
    const steps = {
      ...{ ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns },
      ...{ PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity },
    };
    const step = steps[key];
    const opens = (key === "Enter" || key === " ") && this.#cursorIndex >= 0;
    if (opens) this.#page.open(this.#cursor);
    if (!step || !this.#cards.length) return opens;
    const isFirstArrow = this.#cursorIndex < 0 && key.startsWith("Arrow");
    this.focus();
    const index = clamp(this.#cursorIndex + (isFirstArrow ? 0 : step), 0, this.#cards.length - 1);
    this.#cursor = this.#cards[index].key;
    this.#reveal();
    if (this.#state?.at.texture) go({ texture: this.#cursor }, true);
    this.#draw();
    return true;
  }

  get #rowHeight() {
    return this.#layout.height + GAP;
  }

  get #cursorIndex() {
    return this.#cards.findIndex((card) => card.key === this.#cursor);
  }

  /** @param {number} index */
  #top(index) {
    return Math.floor(index / this.#layout.columns) * this.#rowHeight;
  }

  /** Puts the cursor on the first card in view, unless it is on one already. */
  #placeCursor() {
    if (this.#cursorIndex >= 0) return;
    const row = Math.ceil(this.#grid.scrollTop / this.#rowHeight);
    this.#cursor = this.#cards[row * this.#layout.columns]?.key ?? "";
    this.#draw();
  }

  #layOut() {
    if (this.#grid.clientWidth) {
      const room = this.#grid.clientWidth - 2 * MARGIN + GAP;
      const fitting = Math.floor(room / (MIN_WIDTH[this.#paired ? "pair" : "single"] + GAP));
      const columns = Math.max(fitting, room > 2 * (MIN_WIDTH.single + GAP) ? 2 : 1);
      const width = Math.floor(room / columns) - GAP;
      this.#layout = { columns, width, height: Math.round(this.#paired ? width / 2 : width) + CAPTION };
      this.#sheet.style.height = `${Math.ceil(this.#cards.length / columns) * this.#rowHeight + GAP}px`;
    }
    return this.#rowHeight / this.#layout.columns;
  }

  #resize() {
    const { width } = this.#layout;
    this.#pane.resize(() => this.#layOut());
    if (this.#state?.at.texture && width !== this.#layout.width) this.#reveal();
    this.#draw();
  }

  #reveal() {
    const { scrollTop, clientHeight } = this.#grid;
    const index = this.#cursorIndex;
    if (index >= 0)
      this.#grid.scrollTop = revealing(scrollTop, clientHeight, this.#top(index), this.#rowHeight);
  }

  #draw() {
    if (!this.#state) return;
    const { build, at } = this.#state;
    const { columns, width, height } = this.#layout;
    const { scrollTop, clientHeight } = this.#grid;
    const rows = inView(scrollTop, clientHeight, this.#rowHeight, Math.ceil(this.#cards.length / columns));
    const first = (rows[0] ?? 0) * columns;
    const visible = this.#cards.slice(first, first + rows.length * columns);
    const elements = this.#recycler.keep(
      visible.map((card) => {
        const differs = build.levels.has(at.level) && build.differs(card.key, at.level);
        const [share, place] = [
          build.areas.get(at.level)?.shares.get(card.key),
          build.placeOf(card.key, at.level),
        ];
        const facts = { card, paired: this.#paired, severity: build.severity(card), differs, share, place };
        return [JSON.stringify(facts), () => cardElement(this.#page, facts)];
      }),
    );
    this.#grid.removeAttribute("aria-activedescendant");
    elements.forEach((element, offset) => {
      const [index, { key }] = [first + offset, visible[offset]];
      const left = MARGIN + (index % columns) * (width + GAP);
      element.style.cssText = `left:${left}px;top:${this.#top(index) + 3}px;width:${width}px;height:${height}px`;
      element.id = `card-${index}`;
      element.ariaPosInSet = String(index + 1);
      element.ariaSetSize = String(this.#cards.length);
      element.ariaSelected = String(key === at.texture);
      if (element.classList.toggle("cursor", key === this.#cursor)) {
        this.#grid.setAttribute("aria-activedescendant", element.id);
      }
    });
  }
}

/** The line above the grid. @param {PageState} state @param {number} passing @returns {Child[]} */
function summary({ build, at, cards }, passing) {
  const level = build.levels.get(at.level);
  const { replaced = 0, used = 0 } = level?.coverage ?? {};
  const area = build.areas.get(at.level);
  const total = count(cards.length, "texture");
  const own = cards.filter((card) => level?.own.has(card.key)).length;
  const unseen = (level?.own.size ?? 0) - own;
  return [
    make("b", {}, levelName(at.level)),
    passing === cards.length ? total : `${number(passing)} of ${total}`,
    used && `${Math.floor((100 * replaced) / used)}% replaced (${replaced} of ${used})`,
    area && `${Math.floor(100 * area.replaced)}% by area`,
    own && `${number(own)} unlike the mission`,
    unseen && `${count(unseen, "replacement")} that this level never shows`,
  ];
}
