// The page is drawn from two things: the newest build and the address.

import { current, go, MISSION } from "page/data/address.js";
import { Build } from "page/data/build.js";
import { byId, make } from "page/dom.js";
import { Actions } from "page/panel/actions.js";
import { Panel } from "page/panel/panel.js";
import { Banner } from "page/shell/banner.js";
import { Filters } from "page/shell/filters.js";
import { Header } from "page/shell/header.js";
import { handleKeys, ignoreStrayClicks } from "page/shell/input.js";
import { LevelList } from "page/shell/level_list.js";
import { retryThumbnails } from "page/thumbnail.js";

export class Page {
  /** What is shown now. @type {PageState | undefined} */
  state;
  /** @type {Build | undefined} */
  #build;
  /** @type {{ type: ViewType, view: View, life: AbortController } | undefined} */
  #mounted;
  /** How far each list was scrolled. It outlasts the views. @type {Map<string, [number, number]>} */
  scrollPositions = new Map();
  #connected = true;
  #renders = 0;

  /** @param {Source} source @param {ViewType[]} views */
  constructor(source, views) {
    this.source = source;
    this.views = views;
    this.filters = new Filters();
    this.panel = new Panel(this);
    /** @type {Part[]} */
    this.parts = [
      new Header(this),
      new Banner(),
      new LevelList(),
      this.filters,
      this.panel,
      new Actions(source),
    ];
  }

  get view() {
    return this.#mounted?.view;
  }

  start() {
    handleKeys(this);
    ignoreStrayClicks();
    addEventListener("hashchange", () => this.#render());
    this.source.follow(
      async (overview) => {
        if (this.#build) this.#build.isOutdated = true;
        this.#build = new Build(overview, this.source);
        await this.#render();
        retryThumbnails();
      },
      (answers) => {
        if (answers === this.#connected) return;
        this.#connected = answers;
        this.#render();
      },
      (pictures) => this.panel.showSaved(pictures),
    );
  }

  /** Opens a texture's panel. @param {string} texture @param {string} [level] */
  open(texture, level) {
    go(level ? { texture, level } : { texture });
  }

  /** The views that have a tab. @param {Build} build */
  offered(build) {
    return this.views.filter((view) => view.isOffered?.(build) ?? true);
  }

  async #render() {
    const build = this.#build;
    if (!build) return;
    const turn = ++this.#renders;
    const at = current();
    const view = this.offered(build).find(({ id }) => id === at.view) ?? this.views[0];
    at.view = view.id;
    if (!build.levels.has(at.level)) at.level = MISSION;
    view.prepare?.(build, at);
    const [cards, detail] = await Promise.all([
      build.cards(at.level),
      at.texture ? build.detail(at.level, at.texture) : null,
    ]);
    if (turn !== this.#renders) return;
    this.state = { build, at, view, cards, detail, connected: this.#connected };
    const mounted = this.#mount(view);
    for (const part of this.parts) part.show(this.state);
    mounted.show(this.state);
  }

  /** @param {ViewType} type */
  #mount(type) {
    if (this.#mounted?.type === type) return this.#mounted.view;
    this.#mounted?.life.abort();
    this.#mounted?.view.dispose?.();
    const root = make("section", { class: "view", "data-view": type.id });
    byId("view").replaceChildren(root);
    const life = new AbortController();
    this.#mounted = { type, life, view: type.mount(root, this, life.signal) };
    return this.#mounted.view;
  }
}
