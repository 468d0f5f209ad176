// The Level view: it follows the address and each build, and turns clicks and keys into what they mean.

import { current, go, MISSION } from "page/data/address.js";
import { download, make } from "page/dom.js";
import { formatPose } from "page/level/camera.js";
import { Captions } from "page/level/captions.js";
import { Controls } from "page/level/controls.js";
import { GLIDE_MS } from "page/level/flight.js";
import { Geometry } from "page/level/geometry.js";
import { openContext } from "page/level/gl.js";
import { Screen } from "page/level/screen.js";
import { defaultSettings, prefersCalm } from "page/level/settings.js";
import { Toolbar } from "page/level/toolbar.js";
import { Walk } from "page/level/walk.js";
import { levelName } from "page/wording.js";

/** @import { GL } from "page/level/gl.js" */

const HOVER_MS = 80;

/** @type {ViewType} */
export const levelView = {
  id: "level",
  title: "Level",
  listsLevels: true,
  filters: [],
  isOffered: (build) => build.levels.size > 0,
  prepare: (build, { level }) => level !== MISSION && build.scene(level),
  mount(root, page, signal) {
    const gl = openContext(make("canvas", { id: "level-canvas", tabindex: 0, "aria-label": "The level" }));
    if (gl) return new LevelView(root, page, gl, signal);
    const advice = "Turn on hardware acceleration in the browser’s settings, or use a newer browser.";
    const words = [
      make("h2", {}, "This browser has no WebGL 2"),
      make("p", {}, advice, " The other views work without it."),
    ];
    root.append(make("div", { id: "level-message", role: "alert" }, ...words));
    return { show() {}, focus() {} };
  },
};

export class LevelView {
  #settings = defaultSettings();
  #captions = new Captions();
  /** What was last asked for, and the name of the geometry that is in use. */
  #loaded = { build: /** @type {Build | null} */ (null), level: "", geometry: "" };
  #camera = ""; // as this view last read it from the address, or wrote it there
  #isLoading = true;
  #hoverTimer = 0;
  #page;
  #root;
  #screen;
  #toolbar;
  #controls;

  /** @param {HTMLElement} root @param {Page} page @param {GL} gl @param {AbortSignal} signal */
  constructor(root, page, gl, signal) {
    this.#root = root;
    this.#page = page;
    const events = {
      beforeFrame: () => this.#controls.step(),
      afterFrame: () => this.#report(),
      atRest: () => this.#keepCamera(),
    };
    const screen = new Screen(gl, page.source, this.#settings, events, signal);
    this.#screen = screen;
    this.#toolbar = new Toolbar(this.#settings, {
      change: () => this.#change(),
      start: () => this.#fly((walk) => walk.returnToStart()),
      screenshot: () => this.#saveScreenshot(),
    });
    this.#controls = new Controls(screen, (event) => this.#click(event), signal);
    const { canvas } = screen;
    canvas.addEventListener("pointermove", (event) => this.#hover(event));
    canvas.addEventListener("pointerleave", () => this.#hover());
    const lost = () =>
      this.#captions.cover("The browser has reset its graphics", "Reload the page to go on from here.");
    canvas.addEventListener("webglcontextlost", lost, { signal });
    const stage = make(
      "div",
      { id: "level-stage" },
      canvas,
      ...this.#captions.elements,
      ...this.#toolbar.overlays,
    );
    root.append(this.#toolbar.element, stage);
    root.ariaBusy = "true";
  }

  /** @param {PageState} state */
  show(state) {
    const { build, at } = state;
    if (at.level === MISSION) return go({ level: build.scopes[1] }, true);
    if (build !== this.#loaded.build || at.level !== this.#loaded.level) this.#load(state);
    else if (!this.#isLoading) this.#followAddress();
  }

  focus() {
    this.#screen.canvas.focus();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (this.#controls.press(event)) return true;
    const action = this.#toolbar.keys.get(event.key.length === 1 ? event.key.toLowerCase() : event.key);
    if (!event.repeat) action?.();
    return Boolean(action);
  }

  /**
   * The key of the texture at a point of the window, if any.
   * @param {number} clientX
   * @param {number} clientY
   */
  textureAt(clientX, clientY) {
    return this.#screen.hit(clientX, clientY)?.texture;
  }

  /** @param {PageState} state */
  async #load(state) {
    const [{ build }, { level }] = [state, state.at];
    const [screen, { source }, old] = [this.#screen, this.#page, this.#loaded];
    const isAnother = level !== old.level;
    const loaded = { build, level, geometry: isAnother ? "" : old.geometry };
    this.#loaded = loaded;
    this.#isLoading = true;
    this.#root.ariaBusy = "true";
    if (isAnother) screen.setWalk(null);
    if (isAnother) this.#captions.cover(`Loading ${levelName(level)}…`);
    try {
      const scene = await build.scene(level);
      if (loaded !== this.#loaded) return;
      if (!scene || scene.failure) return this.#fail(level, scene?.failure ?? "It is no longer there.");
      const coming = scene.geometry === loaded.geometry ? [] : source.packets(level, [scene.geometry]);
      screen.setScene(scene, state);
      const [geometry] = await coming;
      // A packet that is gone belongs to an older build, and the next one is on its way.
      if (loaded !== this.#loaded || geometry?.head.failure) return;
      if (geometry) this.#enter(new Geometry(geometry));
      loaded.geometry = scene.geometry;
      this.#toolbar.offerShading(Boolean(scene.colormap));
    } catch (error) {
      console.error(error);
      if (loaded === this.#loaded && !screen.walk) this.#fail(level, "Its data did not arrive.");
      return;
    }
    this.#isLoading = false;
    this.#captions.cover();
    this.#followAddress();
  }

  /** When the level's own file was saved, the camera stays. @param {Geometry} geometry */
  #enter(geometry) {
    const { canvas, walk: old } = this.#screen;
    const walk = new Walk(geometry, this.#settings, () => canvas.clientWidth / canvas.clientHeight || 1);
    if (old) walk.flight.pose = old.flight.pose;
    else this.#obeyAddress(walk);
    this.#screen.setWalk(walk);
  }

  /** @param {string} level @param {string} reason */
  #fail(level, reason) {
    this.#loaded.geometry = "";
    this.#screen.setWalk(null);
    this.#captions.cover(`${levelName(level)} cannot be shown`, reason);
    this.#root.ariaBusy = "false";
  }

  #followAddress() {
    const { camera, show, level } = current();
    if (level !== this.#loaded.level) return;
    if (camera !== this.#camera) this.#fly((walk) => this.#obeyAddress(walk));
    if (!show) return;
    this.#fly((walk) => {
      if (!walk.show(show))
        this.#captions.note(`No surface of this level has ${show}.`, () => this.#report());
      else if (!prefersCalm()) this.#screen.flash(show, GLIDE_MS);
    });
    go({ show: "" }, true);
    this.#keepCamera();
  }

  /** @param {Walk} walk */
  #obeyAddress(walk) {
    this.#camera = current().camera;
    walk.goTo(this.#camera);
  }

  #keepCamera() {
    const [{ walk }, at] = [this.#screen, current()];
    if (!walk || at.level !== this.#loaded.level || at.camera !== this.#camera || at.view !== "level") return;
    this.#camera = walk.isAtStart ? "" : formatPose(walk.flight.pose);
    go({ camera: this.#camera }, true);
  }

  /** Leaves the overview for some place. @param {(walk: Walk) => void} move */
  #fly(move) {
    if (this.#screen.walk) move(this.#screen.walk);
    this.#settings.overview = false;
    this.#change();
  }

  #change() {
    this.#root.ariaBusy = String(Boolean(this.#screen.walk));
    this.#toolbar.refresh();
    this.#screen.loadPictures();
    this.#screen.change();
  }

  #report() {
    const { walk, pictures } = this.#screen;
    if (!walk) return;
    this.#captions.show(this.#screen, walk);
    this.#root.ariaBusy = String(this.#isLoading || pictures.awaited.absent > 0 || this.#screen.isDraft);
  }

  /** @param {MouseEvent} event */
  #click({ clientX, clientY }) {
    const hit = this.#screen.hit(clientX, clientY);
    if (!hit) return;
    if (this.#settings.overview) return this.#fly((walk) => walk.jumpTo(hit.position));
    this.#keepCamera();
    this.#page.open(hit.texture);
    if (!prefersCalm()) this.#screen.flash(hit.texture);
  }

  /** @param {PointerEvent} [event] None when the pointer has left. */
  #hover(event) {
    clearTimeout(this.#hoverTimer);
    if (!event || event.buttons) return this.#captions.name();
    this.#hoverTimer = setTimeout(() => {
      const key = this.textureAt(event.clientX, event.clientY);
      this.#captions.name(key, this.#screen.appearances.cards.get(key ?? ""));
    }, HOVER_MS);
  }

  async #saveScreenshot() {
    const file = this.#screen.walk && (await this.#screen.photograph());
    const { build, level } = this.#loaded;
    if (file) download(file, `${build?.overview.mod}-${level}.png`);
  }
}
