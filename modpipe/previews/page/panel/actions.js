// What can be done with the open texture: find it in a level, and export the game's picture of it.

import { byId, make } from "page/dom.js";
import { showMeButton } from "page/level/show_me.js";

export class Actions {
  #element = byId("actions");
  #shown = "";
  #source;

  /** @param {Source} source */
  constructor(source) {
    this.#source = source;
  }

  /** @param {PageState} state */
  show({ build, at: { texture, level }, detail }) {
    const place = build.placeOf(texture, level);
    const stock = detail?.before.length ? detail.card.stock : undefined;
    const shown = JSON.stringify([texture, level, place, stock]);
    if (shown === this.#shown) return; // A new button would lose the focus.
    this.#shown = shown;
    const button = make("button", { title: "Save the game’s picture, to paint over it" }, "Export stock");
    button.onclick = () => stock && this.#source.downloadStock(level, texture, stock);
    const children = [place && showMeButton(texture, place), stock && button];
    this.#element.replaceChildren(...children.filter((child) => typeof child === "object"));
  }
}
