// What the views that list things share: a summary, a box that scrolls, and advice in place of an empty list.

import { fill, make } from "page/dom.js";
import { ScrollMemory } from "page/views/scrolling.js";

export class ListPane {
  #summary = make("p", { id: "summary" });
  #empty = make("div", { id: "empty", hidden: "" });
  #filters = "";
  #list = "";
  #memory;

  /**
   * @param {HTMLElement} root
   * @param {Page} page
   * @param {AbortSignal} signal
   * @param {Record<string, string>} attributes Those of the box that scrolls.
   */
  constructor(root, page, signal, attributes) {
    this.scroller = make("div", { class: "scroller", tabindex: 0, ...attributes });
    this.#memory = new ScrollMemory(this.scroller, page.scrollPositions);
    signal.addEventListener("abort", () => this.#memory.note());
    root.append(this.#summary, this.scroller, this.#empty);
  }

  /**
   * @param {PageState} state
   * @param {object} content
   * @param {Child[]} content.summary
   * @param {Child[] | null} content.advice Stands in place of the list.
   * @param {() => number} content.layOut Gives the list its size, and returns the height of one item.
   */
  show({ at, view }, { summary, advice, layOut }) {
    const filters = JSON.stringify([view.id, ...view.filters.map((key) => at[key])]);
    this.#memory.note();
    this.scroller.hidden = Boolean(advice);
    this.#empty.hidden = !advice;
    fill(this.#empty, ...(advice ?? []));
    fill(this.#summary, ...summary.map((part) => !advice && part && make("span", {}, part)));
    this.#list = filters + (view.listsLevels ? at.level : "");
    this.#memory.restore(this.#list, layOut(), filters === this.#filters);
    this.#filters = filters;
  }

  /** Keeps the same items in view when the box changes size. @param {() => number} layOut */
  resize(layOut) {
    this.#memory.note();
    this.#memory.restore(this.#list, layOut(), true);
  }
}
