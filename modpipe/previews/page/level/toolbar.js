// The buttons above the level, their keys, and the menu for light and filtering.

import { make, setPressed } from "page/dom.js";
import { withStorage } from "page/shell/theme.js";

/** @import { Settings } from "page/level/settings.js" */

/** @typedef {"overview" | "stock" | "tint" | "cartoon" | "paused"} Switch */
/** @typedef {{ change: () => void, start: () => void, screenshot: () => void }} Actions */

const STORED = "modpipe-level-";

export class Toolbar {
  /** What each key does. @type {Map<string, () => void>} */
  keys = new Map();
  /** @type {[HTMLElement, () => boolean][]} */
  #pressable = [];
  #settings;
  #actions;
  #shading;
  #cut;

  /** @param {Settings} settings @param {Actions} actions */
  constructor(settings, actions) {
    this.#settings = settings;
    this.#actions = actions;
    const filters = { nearest: "Nearest", sharp: "Sharp bilinear", smooth: "Mipmapped, anisotropic" };
    const shadings = {
      even: "True colour",
      stepped: "Colormap, stepped",
      interpolated: "Colormap, interpolated",
    };
    this.#shading = this.#choice("shading", "Shading", shadings);
    this.#cut = this.#slider("cut", "Cut away from above");
    const menu = make(
      "div",
      { id: "level-menu", hidden: "" },
      this.#slider("ambient", "Ambient light"),
      this.#slider("strength", "Bloom strength"),
      this.#slider("spread", "Bloom spread"),
      this.#choice("filter", "Filtering", filters),
      this.#shading,
    );
    const opener = this.#button("Light", "L", "Light, bloom and filtering", () => {
      menu.hidden = !menu.hidden;
      this.refresh();
    });
    this.#pressable.push([opener, () => !menu.hidden]);
    /** @param {HTMLElement[]} buttons */
    const group = (...buttons) => make("span", { class: "segments" }, ...buttons);
    this.element = make(
      "div",
      { id: "level-tools", role: "toolbar", "aria-label": "Level" },
      group(
        this.#button("Start", "R", "Return to the start", actions.start),
        this.#switch("overview", "Overview", "O", "See the level from above, and jump anywhere"),
      ),
      group(
        this.#switch("stock", "Stock", "X", "Swap between the mod’s textures and the game’s"),
        this.#switch("tint", "Tint", "V", "Tint what is still stock, or has a problem"),
      ),
      group(
        opener,
        this.#switch("cartoon", "Cartoon", "K", "Flat light, flat textures and ink"),
        this.#switch("paused", "Pause", "P", "Pause the animations"),
      ),
      group(this.#button("Screenshot", "F", "Save the picture as a PNG file", actions.screenshot)),
    );
    this.keys.set("Home", actions.start);
    this.#cut.id = "level-cut";
    /** What lies over the picture. */
    this.overlays = [this.#cut, menu];
    this.refresh();
  }

  /** @param {boolean} hasColormap */
  offerShading(hasColormap) {
    this.#shading.hidden = !hasColormap;
  }

  refresh() {
    for (const [button, isOn] of this.#pressable) setPressed(button, isOn());
    this.#cut.hidden = !this.#settings.overview;
  }

  /** @param {string} label @param {string} key @param {string} title @param {() => void} act */
  #button(label, key, title, act) {
    const hint = make("kbd", { "aria-hidden": "true" }, key);
    const button = make("button", { title: `${title} (${key})`, "aria-keyshortcuts": key }, label, hint);
    button.onclick = act;
    this.keys.set(key.toLowerCase(), act);
    return button;
  }

  /** @param {Switch} name @param {string} label @param {string} key @param {string} title */
  #switch(name, label, key, title) {
    const button = this.#button(label, key, title, () => {
      this.#settings[name] = !this.#settings[name];
      this.#actions.change();
    });
    this.#pressable.push([button, () => this.#settings[name]]);
    return button;
  }

  /** @param {"ambient" | "strength" | "spread" | "cut"} name @param {string} label */
  #slider(name, label) {
    return this.#field(name, label, make("input", { type: "range", min: 0, max: 1, step: 0.01 }), Number);
  }

  /** @param {"filter" | "shading"} name @param {string} label @param {Record<string, string>} options */
  #choice(name, label, options) {
    const items = Object.entries(options).map(([value, text]) => make("option", { value }, text));
    return this.#field(name, label, make("select", {}, ...items), String);
  }

  /**
   * The browser remembers all but the cut, which suits only one level.
   * @param {keyof Settings} name
   * @param {string} label
   * @param {HTMLInputElement | HTMLSelectElement} control
   * @param {(text: string) => unknown} parse
   */
  #field(name, label, control, parse) {
    const read = () => Object.assign(this.#settings, { [name]: parse(control.value) });
    const usual = String(this.#settings[name]);
    control.value = usual;
    withStorage((storage) => (control.value = storage.getItem(STORED + name) ?? usual));
    control.value ||= usual;
    read();
    control.oninput = () => {
      read();
      if (name !== "cut") withStorage((storage) => storage.setItem(STORED + name, control.value));
      this.#actions.change();
    };
    return make("label", {}, make("span", {}, label), control);
  }
}
