// The look and the light that are chosen, and the pictures that they call for. modpipe itself draws each look.

import { go } from "page/data/address.js";
import { byId, setPressed } from "page/dom.js";
import { ImageCache } from "page/panel/image_cache.js";
import { MapButtons, mapsOf } from "page/panel/other_maps.js";

const NEED_GLOW = ["emissive", "bloom"];

/** @param {Detail} detail */
const glows = ({ after, before }) => [...after, ...before].some((frame) => frame.lit);

/** The look or map in the address, unless this texture lacks what it shows. @param {Address} at @param {Detail} detail */
function lookOf({ look }, detail) {
  const offered = ["cartoon", ...(glows(detail) ? NEED_GLOW : []), ...mapsOf(detail)];
  return offered.includes(look) ? look : "";
}

export class Lighting {
  #buttons = [...byId("looks").querySelectorAll("button")];
  #light = byId("light", HTMLInputElement);
  #shading = byId("shading", HTMLSelectElement);
  #strength = byId("strength", HTMLInputElement);
  #spread = byId("spread", HTMLInputElement);
  #maps = new MapButtons();
  #images = new ImageCache();
  #source;

  /** @param {Source} source @param {() => void} onChange */
  constructor(source, onChange) {
    this.#source = source;
    for (const control of [this.#light, this.#shading, this.#strength, this.#spread])
      control.oninput = onChange;
    for (const button of this.#buttons) button.onclick = () => go({ look: button.value }, true);
  }

  /** @param {Address} at @param {Detail} detail */
  show(at, detail) {
    const look = lookOf(at, detail);
    for (const button of this.#buttons) {
      setPressed(button, button.value === look);
      button.disabled = NEED_GLOW.includes(button.value) && !glows(detail);
    }
    this.#maps.show(detail, look);
    byId("lighting").hidden = look === "emissive" || mapsOf(detail).some((name) => name === look);
    byId("bloom").hidden = look !== "bloom" || !this.#source.isLive;
    this.#shading.hidden = !this.#source.isLive || !detail.shades;
    const [row, light] = [this.#colormapRow(detail), this.#light.valueAsNumber];
    const dimmed = row === null ? `${Math.round(light * 100)}%` : `${row} of ${detail.shades - 1}`;
    byId("light-value").textContent = this.#light.ariaValueText = light === 1 ? "as painted" : dimmed;
  }

  /**
   * @param {PageState} state
   * @param {Detail} detail
   * @param {FrameInfo} frame
   * @returns {Promise<import("page/panel/viewer.js").Layers>}
   */
  async layers({ at, build }, detail, frame, mayBeDraft = false) {
    const look = lookOf(at, detail);
    /** @param {PictureView} view @param {object[]} looks */
    const load = (view, looks = []) => {
      const query = { looks: JSON.stringify(looks), level: at.level, texture: detail.card.key };
      return this.#images.load(
        this.#source.pictureUrl(frame.art, frame.frame, view, looks.length ? query : undefined),
      );
    };
    if (mapsOf(detail).some((name) => name === look)) {
      const image = await load(frame.maps?.find((name) => name === look) ?? "full");
      return { frame, image, glow: null, light: 1, failed: !image };
    }
    if (look === "emissive") {
      const glow = frame.lit ? await load("glow") : null;
      return {
        frame,
        glow,
        light: 1,
        emissive: build.overview.encoding,
        failed: Boolean(frame.lit) && !glow,
      };
    }
    const row = this.#colormapRow(detail);
    const light = row === null ? this.#light.valueAsNumber : 1;
    const cartoon = look === "cartoon";
    const shading = row === null ? [] : [{ name: this.#shading.value, light: row }];
    const bloom = { name: look, strength: this.#strength.valueAsNumber, spread: this.#spread.valueAsNumber };
    const isSlow = frame.draft && this.#source.isLive && !cartoon && !shading.length;
    const isDraft = Boolean(
      mayBeDraft && isSlow && !this.#images.has(this.#source.pictureUrl(frame.art, frame.frame, "full")),
    );
    const [image, glow, halo] = await Promise.all([
      cartoon ? load("cartoon", [{ name: look }, ...shading]) : load(isDraft ? "draft" : "full", shading),
      frame.lit && light < 1 ? load(cartoon ? "cartoon-glow" : "glow") : null,
      frame.lit && look === "bloom" ? load("halo", [bloom]) : null,
    ]);
    return { frame, image, glow, halo, light, isDraft, failed: !image };
  }

  /** A picture that is not built yet has no glow, so it serves only as painted. @param {PageState} state @param {string} src */
  async justSaved({ at, detail }, src) {
    return detail && !lookOf(at, detail) && this.#light.valueAsNumber === 1 ? this.#images.load(src) : null;
  }

  /** Null if the light does not go through the colormap. The last notch is "as painted". @param {Detail} detail */
  #colormapRow({ shades }) {
    const light = this.#light.valueAsNumber;
    if (light === 1 || !this.#source.isLive || !shades || this.#shading.value === "dim") return null;
    const row = Math.min(light * shades, shades - 1);
    return this.#shading.value === "shade" ? Math.floor(row) : Math.round(row * 100) / 100;
  }
}
