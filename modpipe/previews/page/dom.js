// Small helpers. Text only ever enters the page as text nodes.

export const $ = (id) => document.getElementById(id);

/** `make("span.badge.error", { title: "..." }, child, "text")`. False and null children are skipped. */
export function make(what, attributes = {}, ...children) {
  const [tag, ...classes] = what.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

const shown = new WeakMap();

/** Leaves the element alone if it shows the same already, so that focus and selected text survive a save. */
export function fill(element, ...children) {
  const box = make("div", {}, ...children);
  if (shown.get(element) === box.innerHTML) return;
  const focusable = () => [...element.querySelectorAll("a, button")];
  const focused = focusable().indexOf(document.activeElement);
  shown.set(element, box.innerHTML);
  element.replaceChildren(...box.childNodes);
  focusable()[focused]?.focus({ preventScroll: true });
}

export const press = (button, on) => button.setAttribute("aria-pressed", Boolean(on));
export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** Keeps just the wanted children in a box. Each is `[signature, create]`, and is reused while that holds. */
export function recycler(box) {
  let kept = new Map();
  return (wanted) => {
    const next = new Map();
    for (const [signature, create] of wanted) {
      next.set(signature, kept.get(signature) ?? box.appendChild(create()));
    }
    for (const [signature, element] of kept) {
      if (next.has(signature)) continue;
      element.remove();
      for (const image of element.querySelectorAll("img")) image.removeAttribute("src"); // cancels the request
    }
    kept = next;
    return [...next.values()];
  };
}

/** The indices of the rows or columns in view, and two more on each side. */
export function inView(scrolled, length, size, total) {
  const first = Math.max(0, Math.floor(scrolled / size) - 2);
  const end = Math.min(total, Math.ceil((scrolled + length) / size) + 2);
  return Array.from({ length: Math.max(0, end - first) }, (_, index) => first + index);
}

/** The scroll offset nearest to `scrolled` at which the span from `start` is in view. */
export const revealing = (scrolled, length, start, size) => clamp(scrolled, start + size - length, start);
