// Images that are dropped on a card, the panel or a wall.

import { make } from "page/dom.js";
import { EditDialog } from "page/editing/dialog.js";
import { send } from "page/editing/requests.js";
import { LevelView } from "page/level/view.js";
import { count } from "page/wording.js";

const ZONES = ".card, #detail, #level-stage";
const PICK_EVERY_MS = 150; // Finding the wall under the pointer costs a drawing.
const SHOWN_FILES = 6;

export class Drops {
  #label = make("div", { id: "drop-label", hidden: "" });
  /** @type {Element | null} */
  #zone = null;
  #pickedAt = -Infinity;
  #page;

  /** @param {Page} page @param {Editing} editing */
  constructor(page, editing) {
    this.#page = page;
    document.body.append(this.#label);
    addEventListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault(); // Or the browser would leave the page to show the file.
      if (editing.isOn) this.#follow(event);
    });
    addEventListener("dragleave", (event) => event.relatedTarget || this.#mark(null));
    addEventListener("drop", (event) => {
      const files = [...(event.dataTransfer?.files ?? [])];
      this.#mark(null);
      if (!files.length) return;
      event.preventDefault();
      if (!editing.isOn || !page.state) return;
      const texture = this.#textureAt(event);
      if (texture) offerFiles(editing, { texture, level: page.state.at.level }, files);
      else
        editing.tell("Drop it on a texture.", "A card, the open panel or a wall in the Level view will do.");
    });
  }

  /** @param {DragEvent} event */
  #follow(event) {
    const zone = zoneOf(event);
    if (zone !== this.#zone || event.timeStamp - this.#pickedAt > PICK_EVERY_MS) {
      const texture = this.#textureAt(event);
      this.#pickedAt = event.timeStamp;
      this.#label.textContent = texture ? `Replace ${texture}` : "Drop it on a texture";
    }
    this.#mark(zone);
    this.#label.hidden = false;
    this.#label.style.translate = `${event.clientX}px ${event.clientY}px`;
  }

  /** @param {Element | null} zone */
  #mark(zone) {
    this.#zone?.classList.remove("drop-zone");
    zone?.classList.add("drop-zone");
    this.#zone = zone;
    this.#label.hidden = true;
  }

  /** @param {DragEvent} event */
  #textureAt(event) {
    const [zone, { view, state }] = [zoneOf(event), this.#page];
    if (zone?.id === "detail") return state?.detail?.card.key;
    if (zone && view instanceof LevelView) return view.textureAt(event.clientX, event.clientY);
    return zone?.getAttribute("data-key");
  }
}

/** @param {DragEvent} event */
const zoneOf = ({ target }) => (target instanceof Element ? target.closest(ZONES) : null);

/** Checks the files at once, and copies them when a scope is chosen. @param {Editing} editing @param {Target} target @param {File[]} files */
export async function offerFiles(editing, target, files) {
  const sorted = files.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const more = files.length > SHOWN_FILES && `and ${count(files.length - SHOWN_FILES, "other file")}`;
  const dialog = new EditDialog(
    `Replace ${target.texture}`,
    [make("div", { class: "tiles" }, ...sorted.slice(0, SHOWN_FILES).map(tile)), more && make("p", {}, more)],
    target.level,
    (level) => editing.attempt({ action: "drop", ...target, level }, files),
  );
  const outcome = await send({ action: "drop", ...target, only_check: true }, files);
  dialog.explain(outcome);
  if (outcome.failed) dialog.setReady(false);
}

/** A browser shows a PNG, but neither a TGA nor a DDS. @param {File} file */
function tile(file) {
  const slot = make("div", { class: "slot" }, file.name.split(".").pop()?.toUpperCase());
  createImageBitmap(file).then(
    (bitmap) => {
      const shrink = Math.min(1, 256 / Math.max(bitmap.width, bitmap.height));
      const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * shrink));
      const canvas = make("canvas", { width, height, class: shrink < 1 ? "loaded" : "loaded crisp" });
      canvas.getContext("2d")?.drawImage(bitmap, 0, 0, width, height);
      slot.replaceChildren(canvas);
      bitmap.close();
    },
    () => {},
  );
  return make("div", { class: "tile", title: file.name }, slot, make("span", {}, file.name));
}
