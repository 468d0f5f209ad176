// Making and changing elements. Text only ever enters the page as text nodes.

/**
 * An element of index.html.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof (type ?? HTMLElement))) throw new TypeError(`The page has no such #${id}.`);
  return /** @type {T} */ (element);
}

/**
 * Attributes that are null, and children that are empty or false, are left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | null | undefined>} [attributes]
 * @param {Child[]} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} kind @param {string} text @param {string} [title] */
export const badge = (kind, text, title) => make("span", { class: `badge ${kind}`, title }, text);

/**
 * Leaves the element alone if it shows the same already, so that focus and selected text survive a save.
 * @param {HTMLElement} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const box = make("div", {}, ...children);
  if (element.innerHTML === box.innerHTML) return;
  const focusable = () => [...element.querySelectorAll("a")];
  const focused = focusable().findIndex((link) => link.matches(":focus"));
  element.replaceChildren(...box.childNodes);
  focusable()[focused]?.focus({ preventScroll: true });
}

/** @param {HTMLElement} button @param {unknown} on */
export const setPressed = (button, on) => button.setAttribute("aria-pressed", String(Boolean(on)));

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** @param {HTMLElement} element @param {() => void} react @param {AbortSignal} [signal] */
export function onResize(element, react, signal) {
  const observer = new ResizeObserver(react);
  observer.observe(element);
  signal?.addEventListener("abort", () => observer.disconnect());
}

/** Saves a file for the user. An address names its own. @param {Blob | string} file */
export function download(file, name = "") {
  const href = file instanceof Blob ? URL.createObjectURL(file) : file;
  make("a", { href, download: name }).click();
  if (file instanceof Blob) URL.revokeObjectURL(href);
}
