// The message that says what an edit did, or why it was refused.

import { make } from "page/dom.js";

const BRIEF_MS = 6000;

export class Notice {
  #element = make("div", { id: "notice", role: "status", hidden: "" });
  #timer = 0;
  #undo;

  /** @param {() => void} undo */
  constructor(undo) {
    this.#undo = undo;
    document.body.append(this.#element);
  }

  /** One that has more to say stays until it is closed. @param {Outcome} outcome */
  show({ message, notes, failed, can_undo }) {
    const undo = make("button", {}, "Undo");
    undo.onclick = this.#undo;
    const close = make("button", { class: "round", "aria-label": "Dismiss" }, "×");
    close.onclick = () => this.#hide();
    const words = make("div", {}, make("b", {}, message), ...notes.map((note) => make("p", {}, note)));
    this.#element.replaceChildren(words, ...(can_undo ? [undo] : []), close);
    this.#element.className = failed ? "failed" : notes.length ? "noted" : "";
    this.#element.hidden = false;
    clearTimeout(this.#timer);
    if (!failed && !notes.length) this.#timer = setTimeout(() => this.#hide(), BRIEF_MS);
  }

  #hide() {
    this.#element.hidden = true;
  }
}
