// The button that flies to where a texture is used.

import { go } from "page/data/address.js";
import { make } from "page/dom.js";

/** @param {string} texture @param {string} level @param {number} [tabindex] */
export function showMeButton(texture, level, tabindex) {
  const title = "Fly to where it is used. Press again for another place.";
  const button = make("button", { class: "show-me", title, tabindex }, "Show me");
  button.onclick = (event) => {
    event.stopPropagation();
    go({ view: "level", level, show: texture });
  };
  return button;
}
