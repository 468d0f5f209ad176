// The panel's choice of what glows. The slider shows its effect at once, and saves when it comes to rest.

import { current, go } from "page/data/address.js";
import { byId, fill, make, setPressed } from "page/dom.js";
import { percent } from "page/wording.js";

const KINDS = [
  ["auto", "Auto", "No rule: modpipe decides"],
  ["off", "Off", "Nothing glows"],
  ["all", "All", "Every pixel glows"],
  ["stock", "Stock’s", "What glows in the game’s picture"],
  ["brightness", "Brightness", "Pixels that are bright enough"],
];
const USUAL_BRIGHTNESS = 200;
const REST_MS = 350; // Arrow keys would otherwise make an edit of each step.
const SAMPLE_SIDE = 768;
const DIMMED = 0.22;

export class GlowControls {
  #slider = make("input", { id: "glow-from", type: "range", min: 0, max: 255 });
  #value = make("span", { class: "value" });
  #note = make("p", { class: "hint" });
  #sample = make("canvas", { id: "glow-sample", hidden: "" });
  /** The picture that the slider is tried on. @type {{ url: string, pixels?: ImageData } | null} */
  #picture = null;
  /** @type {Target | null} */
  #target = null;
  #saving = 0;
  #editing;
  #source;
  #buttons;
  #threshold;

  /** @param {Editing} editing @param {Source} source */
  constructor(editing, source) {
    this.#editing = editing;
    this.#source = source;
    this.#buttons = KINDS.map(([value, words, title]) => make("button", { value, title }, words));
    for (const button of this.#buttons) button.onclick = () => this.#choose(button.value);
    const kinds = make("span", { class: "segments", role: "group", "aria-label": "Glow" }, ...this.#buttons);
    const label = make("label", { for: "glow-from" }, "From");
    this.#threshold = make("div", { class: "slider" }, label, this.#slider, this.#value);
    const row = make("div", { class: "slider" }, make("label", {}, "Glow"), kinds);
    this.element = make("div", { id: "glow", hidden: "" }, row, this.#threshold, this.#note);
    byId("controls").firstElementChild?.after(this.element);
    byId("stage").append(this.#sample);
    this.#slider.oninput = () => this.#try();
    this.#slider.onchange = () => {
      const [target, brightness] = [this.#target, this.#slider.valueAsNumber];
      clearTimeout(this.#saving);
      this.#saving = setTimeout(() => this.#save({ brightness }, target), REST_MS);
    };
    this.#slider.onblur = () => this.#stopTrying();
  }

  /** @param {Target} target @param {Choices | null} choices @param {Detail | null} detail */
  show(target, choices, detail) {
    if (target.texture !== this.#target?.texture) this.#stopTrying();
    this.#target = target;
    const frame = detail?.after[detail.start] ?? detail?.after[0];
    this.element.hidden = !choices;
    if (!choices) return;
    const hasFile = Boolean(frame && (choices.own_files || choices.is_shared));
    this.element.title = hasFile
      ? ""
      : "The game decides what glows in its own pictures. Paint or replace it first.";
    const url = frame ? this.#source.pictureUrl(frame.art, frame.frame, "full") : "";
    if (url !== this.#picture?.url) this.#picture = url ? { url } : null;
    const { rule, pattern } = choices;
    const brightness = typeof rule === "object" ? rule?.brightness : null;
    const kind = brightness != null ? "brightness" : (rule ?? "auto");
    for (const button of this.#buttons) {
      setPressed(button, button.value === kind);
      const removesRule = button.value === "auto" && rule;
      button.disabled = !(hasFile || removesRule) || (button.value === "stock" && !detail?.card.stock);
    }
    this.#threshold.hidden = brightness == null || !hasFile;
    const isDragged = this.#slider.matches(":active") || this.#saving;
    if (!isDragged) this.#slider.valueAsNumber = brightness ?? USUAL_BRIGHTNESS;
    if (this.#sample.hidden) this.#value.textContent = this.#slider.value;
    else this.#try();
    fill(
      this.#note,
      !hasFile && rule && "Its rule has no picture here to apply to. Auto removes it. ",
      frame?.method === "authored" && "A map that you painted lies beside the picture, and beats any rule. ",
      pattern && `The rule “${pattern}” in modpipe.toml holds for it. `,
      typeof rule === "object" && rule?.entries && `Palette entries ${rule.entries} glow.`,
    );
  }

  /** @param {string} kind */
  async #choose(kind) {
    const rule = kind === "brightness" ? { brightness: this.#slider.valueAsNumber } : kind;
    if (!current().look) go({ look: "emissive" }, true); // The plain look would show no change.
    await this.#save(kind === "auto" ? null : /** @type {GlowRule} */ (rule), this.#target);
  }

  /** @param {GlowRule | null} rule @param {Target | null} target */
  async #save(rule, target) {
    const timer = this.#saving;
    await this.#editing.do({ action: "glow", ...target, rule });
    if (timer === this.#saving) this.#saving = 0;
  }

  /** Shows the picture in the dark, with the pixels that would glow. */
  async #try() {
    const picture = this.#picture;
    if (!picture) return;
    this.#value.textContent = this.#slider.value;
    this.#sample.hidden = false;
    picture.pixels ??= await pixelsOf(picture.url);
    if (!picture.pixels || picture !== this.#picture) return;
    const { width, height } = picture.pixels;
    const [data, threshold] = [picture.pixels.data.slice(), this.#slider.valueAsNumber];
    let lit = 0;
    for (let at = 0; at < data.length; at += 4) {
      if (data[at + 3] && Math.max(data[at], data[at + 1], data[at + 2]) >= threshold) lit++;
      else for (let channel = at; channel < at + 3; channel++) data[channel] *= DIMMED;
    }
    Object.assign(this.#sample, { width, height });
    this.#sample.getContext("2d")?.putImageData(new ImageData(data, width, height), 0, 0);
    this.#value.textContent = `${threshold} · ${lit ? percent(lit / width / height) : "0%"}`;
  }

  #stopTrying() {
    this.#sample.hidden = true;
  }
}

/** Large art is sampled and not averaged, which would darken small lights. @param {string} src */
async function pixelsOf(src) {
  const image = make("img", { src });
  await image.decode().catch(() => {});
  if (!image.naturalWidth) return undefined;
  const shrink = Math.min(1, SAMPLE_SIDE / Math.max(image.naturalWidth, image.naturalHeight));
  const [width, height] = [image.naturalWidth, image.naturalHeight].map((side) => Math.ceil(side * shrink));
  const context = make("canvas", { width, height }).getContext("2d");
  if (!context) return undefined;
  context.imageSmoothingEnabled = false;
  context.drawImage(image, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}
