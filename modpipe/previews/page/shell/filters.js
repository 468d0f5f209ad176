// The search boxes, menus and chips above a view. Each has the id of its key in the address.

import { current, go, NO_FILTERS, toggled } from "page/data/address.js";
import { SURFACES } from "page/data/card_filter.js";
import { byId, fill, make, setPressed } from "page/dom.js";
import { SOURCES } from "page/wording.js";

const ALL = /** @type {Filter[]} */ (Object.keys(NO_FILTERS));

/** The filters of the views that list textures. */
export const CARD_FILTERS = ALL.filter((key) => key !== "problem");

/** @param {string} value @param {string} text */
const option = (value, text) => make("option", { value }, text);

export class Filters {
  constructor() {
    byId("source").append(...Object.entries(SOURCES).map(([value, name]) => option(value, name)));
    for (const key of ALL) {
      const control = byId(key);
      if (control instanceof HTMLInputElement) {
        control.oninput = () => go({ [key]: control.value }, Boolean(current()[key]));
      } else if (control instanceof HTMLSelectElement) control.onchange = () => go({ [key]: control.value });
      else control.onclick = () => go(toggled(key));
    }
  }

  focusSearch() {
    for (const box of byId("filters").querySelectorAll("input")) {
      if (box.hidden) continue;
      box.focus();
      box.select();
    }
  }

  /** @param {PageState} state */
  show({ build, at, view, cards }) {
    const used = view.listsLevels && build.levels.get(at.level)?.used;
    const kinds = new Set([...cards, ...build.overview.mission].flatMap((card) => card.kind ?? []));
    if (used && cards.some((card) => !used.has(card.key))) kinds.add(SURFACES);
    if (at.kind) kinds.add(at.kind);
    const names = [...kinds].sort().map((kind) => option(kind, kindName(kind)));
    fill(byId("kind"), option("", "Any kind"), ...names);
    const layers = new Set([...cards, ...build.overview.mission].flatMap((card) => card.layer ?? []));
    const layerNames = [...layers].sort().map((layer) => option(layer.normalize().toLowerCase(), layer));
    fill(byId("layer"), option("", "Any layer"), ...layerNames);

    const isEmpty = !build.levels.size && !build.mission.size;
    for (const key of ALL) {
      const control = byId(key);
      control.hidden = isEmpty || !view.filters.includes(key);
      if (!("value" in control) || control instanceof HTMLButtonElement) setPressed(control, at[key]);
      else if (control.value !== current()[key]) control.value = current()[key];
    }
    if (kinds.size < 2 && !at.kind) byId("kind").hidden = true;
    if (!layers.size && !at.layer) byId("layer").hidden = true;
  }
}

/** @param {string} kind */
const kindName = (kind) => (kind === SURFACES ? "Level’s surfaces" : kind[0].toUpperCase() + kind.slice(1));
