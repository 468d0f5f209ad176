// The words and marks that lie over the picture of the level.

import { badge, fill, make } from "page/dom.js";
import { count } from "page/wording.js";

/** @import { Screen } from "page/level/screen.js" */
/** @import { Walk } from "page/level/walk.js" */

const NOTE_MS = 5000;

/** @param {string} keys */
const keys = (keys) => [...keys].map((key) => make("kbd", {}, key));

export class Captions {
  #modes = make("p", { id: "level-modes" });
  #progress = make("p", { id: "level-progress", role: "status" });
  #hint = make("p", { id: "level-hint" });
  #name = make("p", { id: "level-name" });
  #marker = make("span", { id: "level-marker", title: "You are here", hidden: "" });
  #message = make("div", { id: "level-message", role: "alert" });
  #note = { text: "", until: 0 };
  elements = [this.#marker, this.#modes, this.#progress, this.#hint, this.#name, this.#message];

  /**
   * Covers the picture with a heading and more words. With no heading, uncovers it.
   * @param {Child[]} words
   */
  cover(heading = "", ...words) {
    fill(this.#message, heading && make("h2", {}, heading), heading && make("p", {}, ...words));
  }

  /** Says something for a few seconds. @param {string} text @param {() => void} redraw */
  note(text, redraw) {
    this.#note = { text, until: performance.now() + NOTE_MS };
    setTimeout(redraw, NOTE_MS + 50);
    redraw();
  }

  /** Names the texture under the pointer. @param {string} [key] @param {Card} [card] */
  name(key, card) {
    const status = key && (card?.status ?? "not in the game");
    const kind = status === "replaced" || status === "stock" ? status : "error";
    fill(this.#name, key && make("b", {}, key), status && badge(kind, status));
  }

  /** @param {Screen} screen @param {Walk} walk */
  show({ settings, pictures, appearances, canvas }, walk) {
    const bare = [...appearances.textures.values()].filter(
      ({ after, before }) => !after.length && !before.length,
    ).length;
    const { absent, blurred } = pictures.awaited;
    const loading = absent ? `Loading ${count(absent, "picture")}…` : blurred && "Sharpening…";
    fill(this.#progress, performance.now() < this.#note.until ? this.#note.text : loading);
    fill(
      this.#modes,
      settings.stock && make("b", {}, "The game’s own textures"),
      settings.tint && make("span", { class: "blue" }, "Still stock"),
      settings.tint && make("span", { class: "red" }, "Has a problem"),
      bare && `Chequered: no picture was found for ${count(bare, "texture")}`,
    );
    if (settings.overview) fill(this.#hint, "Click a floor to go there · Drag to pan · Scroll to zoom");
    else
      fill(
        this.#hint,
        "Drag to look · ",
        ...keys("WASD"),
        " fly · ",
        ...keys("QE"),
        " down, up · Click a wall",
      );
    this.#marker.hidden = !settings.overview;
    if (!settings.overview) return;
    const { position, yaw } = walk.flight.pose;
    const [x, y] = walk.overhead.place(position).map((share) => share * canvas.clientHeight);
    this.#marker.style.transform = `translate(${x}px, ${y}px) rotate(${90 - yaw}deg)`;
  }
}
