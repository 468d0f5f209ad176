// A button for each normal, specular or other map that a texture has.

import { go } from "page/data/address.js";
import { byId, fill, make, setPressed } from "page/dom.js";

/** @param {Detail} detail */
export const mapsOf = ({ after }) => [...new Set(after.flatMap((frame) => frame.maps ?? []))];

export class MapButtons {
  #element = byId("maps");
  #names = "";

  /** @param {Detail} detail @param {string} shown */
  show(detail, shown) {
    const names = mapsOf(detail);
    this.#element.hidden = !names.length;
    // They are kept while an animation plays, so that none loses the focus or a click.
    if (String(names) !== this.#names) fill(this.#element, ...names.map(button));
    this.#names = String(names);
    for (const one of this.#element.querySelectorAll("button")) setPressed(one, one.value === shown);
  }
}

/** @param {string} name */
function button(name) {
  const element = make("button", { value: name }, name[0].toUpperCase() + name.slice(1));
  element.onclick = () => go({ look: name }, true);
  return element;
}
