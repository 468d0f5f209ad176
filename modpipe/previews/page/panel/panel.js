// The panel for one texture: its pictures, its facts, and why it gets what it gets.

import { go, MISSION } from "page/data/address.js";
import { isFaulty } from "page/data/build.js";
import { badge, byId, fill } from "page/dom.js";
import { showFacts, showFrameFacts } from "page/panel/facts.js";
import { ViewerControls } from "page/panel/viewer_controls.js";
import { levelName } from "page/wording.js";

export class Panel {
  #element = byId("detail");
  #texture = "";
  #page;
  #controls;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    this.#controls = new ViewerControls(page.source, showFrameFacts);
    this.keys = this.#controls.keys;
    byId("close").onclick = () => go({ texture: "" });
  }

  /** @param {Map<string, string>} pictures */
  showSaved(pictures) {
    this.#controls.showSaved(pictures);
  }

  /** @param {PageState} state */
  show(state) {
    const { at, detail } = state;
    const hadFocus = this.#element.contains(document.activeElement);
    const isAnother = at.texture !== this.#texture;
    this.#texture = at.texture;
    this.#element.hidden = !at.texture;
    if (isAnother) this.#element.scrollTop = 0;
    this.#controls.show(state, isAnother);
    if (!at.texture) return void (hadFocus && this.#page.view?.focus());

    fill(byId("name"), at.texture);
    const status = detail && badge(isFaulty(detail.card) ? "error" : detail.card.status, detail.card.status);
    fill(byId("verdict"), status, `in ${at.level === MISSION ? "the mission" : levelName(at.level)}`);
    showFacts(state);
    const coversTheView = !byId("view").checkVisibility({ visibilityProperty: true });
    if (coversTheView && !hadFocus) this.#element.focus();
  }
}
