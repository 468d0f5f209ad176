// The controls under the picture: which frame shows, whether it plays, and whether the stock is beside it.

import { go, toggled } from "page/data/address.js";
import { byId, setPressed } from "page/dom.js";
import { Lighting } from "page/panel/lighting.js";
import { Viewer } from "page/panel/viewer.js";

const MIN_FRAME_MS = 30;
const BUTTON_KEYS = {
  compare: "c",
  tile: "t",
  play: "p",
  previous: ",",
  next: ".",
  "zoom-in": "+",
  "zoom-out": "-",
  zoom: "0",
};

export class ViewerControls {
  #viewer = new Viewer();
  #slider = byId("frame", HTMLInputElement);
  /** @type {PageState | undefined} */
  #state;
  /** The replacement's frames, or else the stock's. @type {FrameInfo[]} */
  #frames = [];
  #index = 0;
  #playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  #comparing = true;
  #timer = 0;
  #isPainting = false;
  #isStale = false;
  /** The newest save of the file in view, until it is painted. @type {{ frame: FrameInfo, src: string } | null} */
  #saved = null;
  /** The file whose newest save has been painted ahead of its build. */
  #paintedAhead = "";
  #lighting;
  #onFrame;

  /** @type {Record<string, () => void>} */
  keys = {
    c: () => {
      this.#comparing = !this.#comparing;
      this.#refresh();
    },
    p: () => {
      this.#playing = !this.#playing;
      this.#refresh();
    },
    t: () => go(toggled("tile"), true),
    e: () => go(toggled("look", "emissive"), true),
    b: () => go(toggled("look", "bloom"), true),
    ",": () => this.#stopAt(this.#index - 1),
    ".": () => this.#stopAt(this.#index + 1),
    "+": () => this.#viewer.stepZoom(1),
    "=": () => this.#viewer.stepZoom(1),
    "-": () => this.#viewer.stepZoom(-1),
    0: () => this.#viewer.fit(),
  };

  /** @param {Source} source @param {(detail: Detail, frame?: FrameInfo, stock?: FrameInfo) => void} onFrame */
  constructor(source, onFrame) {
    this.#onFrame = onFrame;
    this.#lighting = new Lighting(source, () => this.#refresh());
    for (const [id, key] of Object.entries(BUTTON_KEYS)) byId(id).onclick = this.keys[key];
    this.#slider.oninput = () => this.#stopAt(this.#slider.valueAsNumber);
  }

  /** @param {PageState} state @param {boolean} isAnother Whether it is another texture than before. */
  show(state, isAnother) {
    const { detail } = state;
    this.#state = state;
    this.#frames = detail?.after.length ? detail.after : (detail?.before ?? []);
    byId("viewer").hidden = !detail;
    if (isAnother) {
      this.#index = detail?.start ?? 0;
      this.#viewer.reset();
    }
    this.#moveTo(this.#index);
  }

  /** Paints the file in view as it was just saved, if it is among these. @param {Map<string, string>} pictures */
  showSaved(pictures) {
    const frame = this.#frames.at(this.#index);
    const src = frame?.large && this.#isStill && pictures.get(frame.name);
    if (!src) return;
    this.#saved = { frame, src };
    this.#refresh(false);
  }

  get #isStill() {
    return !this.#playing || this.#frames.length < 2;
  }

  /** The stock frame that the current frame stands in for. */
  get #stockFrame() {
    const before = this.#state?.detail?.before ?? [];
    return before.at(Math.floor((this.#index * before.length) / this.#frames.length));
  }

  /** @param {number} index */
  #stopAt(index) {
    this.#playing = false;
    this.#moveTo(index);
  }

  /** @param {number} index */
  #moveTo(index) {
    const total = this.#frames.length;
    if (total) this.#index = (index + total) % total;
    this.#refresh();
  }

  /** It paints once at a time, and then with the newest settings, so a dragged slider never queues up work. */
  async #refresh(isStale = true) {
    clearTimeout(this.#timer);
    this.#showControls();
    this.#isStale ||= isStale;
    if (this.#isPainting) return;
    this.#isPainting = true;
    const started = performance.now();
    while (this.#saved || this.#isStale) {
      if (this.#saved) await this.#paintSaved(this.#saved);
      else {
        this.#isStale = false;
        await this.#paint();
      }
    }
    this.#isPainting = false;
    if (this.#isStill || !this.#state?.detail) return;
    const period = Math.max(MIN_FRAME_MS, this.#state.detail.frame_seconds * 1000);
    this.#timer = setTimeout(() => this.#moveTo(this.#index + 1), period - (performance.now() - started));
  }

  /** @param {{ frame: FrameInfo, src: string }} saved */
  async #paintSaved({ frame, src }) {
    this.#saved = null;
    const image = this.#state && (await this.#lighting.justSaved(this.#state, src));
    if (image && this.#viewer.repaint(frame.name, image)) this.#paintedAhead = frame.name;
  }

  /** @returns {Promise<void>} */
  async #paint(mayBeDraft = this.#isStill) {
    const [state, frames, frame] = [this.#state, this.#frames, this.#frames.at(this.#index)];
    const detail = state?.detail;
    if (!detail || !frame) {
      byId("stage-note").textContent = detail?.note || "There is no picture to show.";
      return this.#viewer.show(null);
    }
    const stock = this.#comparing && detail.after.length > 0 ? this.#stockFrame : undefined;
    const [after, before] = await Promise.all([
      this.#lighting.layers(state, detail, frame, mayBeDraft && frame.name !== this.#paintedAhead),
      stock && this.#lighting.layers(state, detail, stock),
    ]);
    if (after.failed && state.build.isOutdated) return;
    this.#paintedAhead = "";
    this.#viewer.show({ after, before, frames, tiles: state.at.tile ? 3 : 1 });
    byId("after-tag").textContent = frame.stock ? "Not replaced" : "Replacement";
    byId("stage-note").textContent = after.failed ? failureNote(state) : note(detail);
    if (after.isDraft && !this.#isStale) await this.#paint(false);
  }

  #showControls() {
    if (!this.#state?.detail) return;
    const { at, detail } = this.#state;
    const [frame, total] = [this.#frames.at(this.#index), this.#frames.length];
    this.#lighting.show(at, detail);
    byId("controls").hidden = !total;
    byId("compare").hidden = !detail.after.length || !detail.before.length;
    setPressed(byId("compare"), this.#comparing);
    setPressed(byId("tile"), at.tile);
    byId("frames").hidden = total < 2;
    byId("play").textContent = this.#playing ? "Pause" : "Play";
    Object.assign(this.#slider, { max: total - 1, value: this.#index });
    const fileNumber = frame?.number === undefined ? "" : `#${frame.number} · `;
    byId("frame-value").textContent = `${fileNumber}${this.#index + 1} of ${total}`;
    this.#onFrame(detail, frame, this.#stockFrame);
  }
}

/** @param {PageState} state */
const failureNote = ({ connected }) =>
  connected
    ? "This picture cannot be read: it is still being saved, or it is damaged."
    : "This picture cannot be loaded until modpipe runs again.";

/** @param {Detail} detail */
function note({ note, after, card }) {
  const isStandIn = !after.length && card.status !== "stock";
  return note || (isStandIn ? "The replacement cannot be shown. This is the stock texture." : "");
}
