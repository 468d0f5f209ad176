// What keys and double clicks do, wherever the focus is.

import { current, go } from "page/data/address.js";
import { byId } from "page/dom.js";

const MOVES = /^(Arrow|Page|Home$|End$)/;
const CONFIRMS = /^(Enter| )$/;

/** @param {Page} page */
export function handleKeys(page) {
  addEventListener("keydown", (event) => {
    const isAltGr = event.getModifierState("AltGraph"); // Many keyboards need it for [ and ].
    if (event.defaultPrevented || event.metaKey || ((event.ctrlKey || event.altKey) && !isAltGr)) return;
    if (page.state && press(page, page.state, event)) event.preventDefault();
  });
}

/** Whether the key was used. @param {Page} page @param {PageState} state @param {KeyboardEvent} event */
function press(page, state, event) {
  const { key, target } = event;
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("input:not([type=range], [type=checkbox], [type=radio]), textarea")) {
    const leaves = target.matches("[type=search]") && ["Enter", "ArrowDown"].includes(key);
    if (leaves) page.view?.focus();
    return leaves;
  }
  if (document.querySelector(":popover-open, dialog[open]") && key !== "?") return false;
  if (MOVES.test(key) && target.matches("select, input, #detail")) return false;
  if (CONFIRMS.test(key) && target.matches("a, button, select, input, summary")) return false;
  if (page.view?.press?.(event)) return true;
  const action = shortcuts(page, state)[key] ?? (current().texture && page.panel.keys[key.toLowerCase()]);
  if (action) action();
  return Boolean(action);
}

/** @param {Page} page @param {PageState} state @returns {Record<string, (() => void) | undefined>} */
function shortcuts(page, { build }) {
  // The address may be ahead of the state when keys come quickly.
  const index = Math.max(0, build.scopes.indexOf(current().level));
  /** @param {number} by */
  const stepLevel = (by) => go({ level: build.scopes[index + by] ?? build.scopes[index] });
  return {
    "/": () => page.filters.focusSearch(),
    "?": () => byId("help").togglePopover(),
    "[": () => stepLevel(-1),
    "]": () => stepLevel(1),
    Escape: () => go({ texture: "" }),
    ...Object.fromEntries(page.offered(build).map(({ id }, place) => [place + 1, () => go({ view: id })])),
  };
}

/** The first click of a double click may move things, and then the second must not hit what came there. */
export function ignoreStrayClicks() {
  /** @type {EventTarget | null} */
  let first = null;
  /** @param {MouseEvent} event */
  const check = (event) => {
    if (event.detail < 2) first = event.target;
    else if (event.target !== first) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  for (const type of /** @type {const} */ (["mousedown", "click", "dblclick"])) {
    addEventListener(type, check, { capture: true });
  }
}
