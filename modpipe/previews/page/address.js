// The view lives in the address, so that Back and bookmarks work.

export const MISSION = "mission";
export const NO_FILTERS = { search: "", status: "", source: "", animated: "", glowing: "", differs: "" };

const DEFAULTS = { view: "textures", level: MISSION, texture: "", look: "", tile: "", ...NO_FILTERS };

export function current() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(Object.entries(DEFAULTS).map(([key, value]) => [key, given.get(key) ?? value]));
}

export function link(changes) {
  const entries = Object.entries({ ...current(), ...changes });
  return `#${new URLSearchParams(entries.filter(([key, value]) => value !== DEFAULTS[key]))}`;
}

/** With `replace` it is no step of its own for Back. */
export function go(changes, replace = false) {
  const target = link(changes);
  if (target === link({})) return;
  history[replace ? "replaceState" : "pushState"](null, "", target);
  dispatchEvent(new Event("hashchange"));
}

export const toggle = (key, value = "1") => go({ [key]: current()[key] === value ? "" : value }, true);
