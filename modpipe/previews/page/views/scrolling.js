// Long lists, of which only the part in view exists.

import { clamp } from "page/dom.js";

/** Keeps just the wanted children in a box. */
export class Recycler {
  /** @type {Map<string, HTMLElement>} */
  #kept = new Map();
  #box;

  /** @param {HTMLElement} box */
  constructor(box) {
    this.#box = box;
  }

  /** A child is reused while its signature is wanted. @param {[string, () => HTMLElement][]} wanted */
  keep(wanted) {
    const next = new Map(
      wanted.map(([signature, create]) => [
        signature,
        this.#kept.get(signature) ?? this.#box.appendChild(create()),
      ]),
    );
    for (const [signature, element] of this.#kept) {
      if (next.has(signature)) continue;
      element.remove();
      // This cancels the requests for pictures that have scrolled out of view.
      for (const image of element.querySelectorAll("img")) image.removeAttribute("src");
    }
    this.#kept = next;
    return [...next.values()];
  }
}

/**
 * The indices of the rows or columns in view, and two more on each side.
 * @param {number} scrolled
 * @param {number} length
 * @param {number} size
 * @param {number} total
 */
export function inView(scrolled, length, size, total) {
  const first = Math.max(0, Math.floor(scrolled / size) - 2);
  const end = Math.min(total, Math.ceil((scrolled + length) / size) + 2);
  return Array.from({ length: Math.max(0, end - first) }, (_, index) => first + index);
}

/**
 * The scroll offset nearest to `scrolled` at which the span from `start` is in view.
 * @param {number} scrolled
 * @param {number} length
 * @param {number} start
 * @param {number} size
 */
export const revealing = (scrolled, length, start, size) => clamp(scrolled, start + size - length, start);

/** Remembers how far the user scrolled each list, even while a list is too short to scroll that far. */
export class ScrollMemory {
  #list = "";
  #itemHeight = 1;
  #restored = [0, 0];
  #element;
  #positions;

  /** @param {HTMLElement} element @param {Page["scrollPositions"]} positions */
  constructor(element, positions) {
    this.#element = element;
    this.#positions = positions;
    element.addEventListener("scroll", () => this.note());
  }

  /** To be called before the list's size changes, since the browser may then scroll it. */
  note() {
    const { scrollLeft, scrollTop, clientHeight } = this.#element;
    if (!clientHeight || (scrollLeft === this.#restored[0] && scrollTop === this.#restored[1])) return;
    this.#positions.set(this.#list, [scrollLeft, scrollTop / this.#itemHeight]);
    this.#restored = [scrollLeft, scrollTop];
  }

  /**
   * @param {string} list Names what is listed.
   * @param {number} itemHeight With it, the same items stay in view when they change size.
   * @param {boolean} isAlike Whether a new list starts where the last one was, and not at the top.
   */
  restore(list, itemHeight, isAlike) {
    const carried = isAlike ? this.#positions.get(this.#list) : undefined;
    const [left, items] = this.#positions.get(list) ?? carried ?? [0, 0];
    this.#positions.set(list, [left, items]);
    this.#list = list;
    this.#itemHeight = itemHeight;
    this.#element.scrollTo(left, Math.round(items * itemHeight));
    this.#restored = [this.#element.scrollLeft, this.#element.scrollTop];
  }
}
