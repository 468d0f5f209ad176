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
    const stock = detail?.before[detail.start] ?? detail?.before[0];
    const href = !stock
      ? ""
      : this.#source.isLive
        ? `api/stock?${new URLSearchParams({ level, texture })}`
        : this.#source.pictureUrl(stock.art, stock.frame, "full");
    const shown = JSON.stringify([texture, place, href]);
    if (shown === this.#shown) return; // A new button would lose the focus.
    this.#shown = shown;
    const title = "Save the game’s picture, to paint over it";
    const children = [
      place && showMeButton(texture, place),
      href && make("a", { href, title, download: "", target: "_blank" }, "Export stock"),
    ];
    this.#element.replaceChildren(...children.filter((child) => typeof child === "object"));
  }
}
