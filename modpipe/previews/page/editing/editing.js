// The controls that change the mod. Only a page whose address has this run's secret shows them.

import { MISSION } from "page/data/address.js";
import { ask } from "page/data/server_source.js";
import { byId, make } from "page/dom.js";
import { Drops } from "page/editing/drops.js";
import { GlowControls } from "page/editing/glow.js";
import { Notice } from "page/editing/notice.js";
import { paint } from "page/editing/paint.js";
import { pickFile } from "page/editing/picker.js";
import { send } from "page/editing/requests.js";
import { levelName } from "page/wording.js";

export class Editing {
  /** False while modpipe is stopped, and after it was started anew. */
  isOn = false;
  /** The scale that was last chosen for painting. */
  scale = 4;
  #undo = make("button", { id: "undo" }, "Undo");
  #redo = make("button", { id: "redo" }, "Redo");
  #history = make("span", { id: "history", class: "segments", hidden: "" }, this.#undo, this.#redo);
  #outdated = make("span", { class: "badge warning", hidden: "" }, "To edit, open the new address");
  #paint = make("button", { class: "primary" }, "Paint this");
  #replace = make("button", { title: "Pick one of the mod’s pictures, or any other" }, "Replace…");
  #stock = make("button", {}, "Back to stock");
  #hint = make("span", { class: "hint" }, "or drop a picture here");
  #bar = make("div", { id: "edit-bar", hidden: "" }, this.#paint, this.#replace, this.#hint, this.#stock);
  #notice = new Notice(() => this.do({ action: "undo" }));
  #asked = "";
  #turn = 0;
  /** Edits are sent one at a time, so that they arrive in order. @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #page;
  #glow;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    this.#glow = new GlowControls(this, page.source);
    new Drops(page, this);
    byId("pulse").before(this.#outdated, this.#history);
    byId("viewer").before(this.#bar);
    const keys = make("dt", {}, make("kbd", {}, "Ctrl Z"), make("kbd", {}, "Ctrl Y"));
    document.querySelector("#help dl")?.append(keys, make("dd", {}, "Undo, redo"));
    this.#undo.onclick = () => this.do({ action: "undo" });
    this.#redo.onclick = () => this.do({ action: "redo" });
    addEventListener("keydown", (event) => this.#press(event));
  }

  /** @param {PageState} state */
  show({ build, at, connected }) {
    const asked = JSON.stringify([build.overview.version, at.level, at.texture, connected]);
    if (asked !== this.#asked) this.#refresh();
    this.#asked = asked;
  }

  /** Makes an edit, and leaves a refusal to the caller. @param {Action} action @param {File[]} [files] */
  async attempt(action, files) {
    const sent = this.#queue.then(() => send(action, files));
    this.#queue = sent;
    const outcome = await sent;
    if (!outcome.failed) this.#notice.show(outcome);
    this.#refresh();
    return outcome;
  }

  /** @param {Action} action */
  async do(action) {
    const outcome = await this.attempt(action);
    if (outcome.failed) this.#notice.show(outcome);
  }

  /** @param {string} message @param {string} note */
  tell(message, note) {
    this.#notice.show({ message, notes: [note] });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const key = event.key.toLowerCase();
    const isTyping = event.target instanceof Element && event.target.matches("[type=search], dialog *");
    if (!this.isOn || !(event.ctrlKey || event.metaKey) || event.altKey || isTyping) return;
    if (key !== "z" && key !== "y") return;
    event.preventDefault();
    this.do({ action: key === "y" || event.shiftKey ? "redo" : "undo" });
  }

  async #refresh() {
    const turn = ++this.#turn;
    const { state } = this.#page;
    if (!state) return;
    const target = { texture: state.at.texture, level: state.at.level };
    this.#bar.inert = this.#glow.element.inert = this.#bar.dataset.for !== JSON.stringify(target);
    /** @type {EditingStatus | null | undefined} */
    const status = await ask("editing", target).catch(() => undefined);
    if (turn !== this.#turn) return;
    this.#bar.dataset.for = JSON.stringify(target);
    this.#bar.inert = this.#glow.element.inert = false;
    this.isOn = Boolean(status);
    this.#outdated.hidden = status !== undefined || !state.connected;
    this.#history.hidden = !status;
    offer(this.#undo, status?.undo && `Undo: ${status.undo} (Ctrl+Z)`);
    offer(this.#redo, status?.redo && `Redo: ${status.redo} (Ctrl+Y)`);
    this.#showBar(target, status?.choices ?? null, state.detail);
    this.#glow.show(target, status?.choices ?? null, state.detail);
  }

  /** @param {Target} target @param {Choices | null} choices @param {Detail | null} detail */
  #showBar(target, choices, detail) {
    this.#bar.hidden = !choices || !detail;
    if (!choices || !detail) return;
    const { own_files, line_in } = choices;
    const hasPicture = detail.before.length + detail.after.length > 0;
    const copy = hasPicture && "Copy the picture into the mod, and open it in your paint program";
    offer(this.#paint, own_files ? "Open its file in your paint program" : copy);
    const whose = line_in === MISSION ? "the whole mission" : levelName(line_in ?? "");
    const noLine = detail.card.status !== "stock" && "No line replaces it. Press to see what does.";
    offer(this.#stock, line_in ? `Remove its line for ${whose}. No picture is deleted.` : noLine);
    this.#paint.onclick = () => paint(this, target, choices, detail, pausedFrame());
    this.#replace.onclick = () => pickFile(this, target);
    this.#stock.onclick = () => this.do({ action: "stock", ...target });
  }
}

/** A button with nothing to do is disabled. @param {HTMLButtonElement} button @param {string | false} [title] */
function offer(button, title) {
  button.disabled = !title;
  button.title = title || "";
}

/** The frame that the panel has been stopped at, or else the first. */
function pausedFrame() {
  const isPaused = !byId("frames").hidden && byId("play").textContent === "Play";
  return isPaused ? byId("frame", HTMLInputElement).valueAsNumber : 0;
}
