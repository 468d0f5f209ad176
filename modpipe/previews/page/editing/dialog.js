// The dialog in which an edit is put together. It ends with the choice of this level or the whole mission.

import { MISSION } from "page/data/address.js";
import { fill, make } from "page/dom.js";
import { levelName } from "page/wording.js";

export class EditDialog {
  #reason = make("div", { class: "reason", role: "alert" });
  /** @type {HTMLDialogElement} */
  #element;
  #buttons;

  /**
   * @param {string} title
   * @param {Child[]} content
   * @param {string} level
   * @param {(level: string) => Promise<Outcome>} act
   */
  constructor(title, content, level, act) {
    this.#buttons = [...new Set([level, MISSION])].map((scope) => {
      const words = scope === MISSION ? "Whole mission" : `${levelName(scope)} only`;
      const button = make("button", { class: scope === MISSION ? "primary" : null }, words);
      button.onclick = () => this.#run(() => act(scope));
      return button;
    });
    const cancel = make("button", { class: "cancel" }, "Cancel");
    cancel.onclick = () => this.close();
    const footer = make("footer", {}, cancel, make("span", { class: "hint" }, "Use it in"), ...this.#buttons);
    const heading = make("h2", { id: "edit-title" }, title);
    const attributes = { id: "edit-dialog", "aria-labelledby": "edit-title" };
    this.#element = make("dialog", attributes, heading, ...content, this.#reason, footer);
    this.closed = new Promise((resolve) => this.#element.addEventListener("close", resolve));
    this.closed.then(() => this.#element.remove());
    document.body.append(this.#element);
    this.#element.showModal();
    if (!this.#element.querySelector("[autofocus]")) this.#buttons.at(-1)?.focus();
  }

  /** @param {boolean} ready */
  setReady(ready) {
    for (const button of this.#buttons) button.disabled = !ready;
  }

  /** Shows why an edit is refused, or its notes. @param {Outcome} [outcome] */
  explain(outcome) {
    const notes = outcome?.notes.map((note) => make("p", {}, note)) ?? [];
    this.#reason.classList.toggle("failed", Boolean(outcome?.failed));
    fill(this.#reason, outcome?.failed && make("b", {}, outcome.message), ...notes);
  }

  close() {
    this.#element.close();
  }

  /** @param {() => Promise<Outcome>} act */
  async #run(act) {
    this.setReady(false);
    const outcome = await act();
    this.setReady(true);
    if (outcome.failed) this.explain(outcome);
    else this.close();
  }
}
