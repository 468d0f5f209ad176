// What the page shows is kept in the address, so that Back and bookmarks work.

export const MISSION = "mission";

/** `search` is for textures and `problem` for problems, so that neither hides the other's results. */
export const NO_FILTERS = {
  search: "",
  problem: "",
  kind: "",
  status: "",
  source: "",
  layer: "",
  animated: "",
  glowing: "",
  differs: "",
};

export const DEFAULTS = {
  view: "textures",
  level: MISSION,
  texture: "",
  look: "",
  tile: "",
  camera: "",
  show: "",
  ...NO_FILTERS,
};

const KEYS = /** @type {(keyof Address)[]} */ (Object.keys(DEFAULTS));
const TYPED_TEXT = ["search", "problem"];

/** Names may be typed in any letter case. */
export function current() {
  const given = new URLSearchParams(location.hash.slice(1));
  const at = { ...DEFAULTS };
  for (const key of KEYS) {
    const value = given.get(key) ?? at[key];
    at[key] = TYPED_TEXT.includes(key) ? value : value.normalize().toLowerCase();
  }
  return at;
}

/** @param {Partial<Address>} changes */
export function link(changes) {
  const old = current();
  const at = { ...old, ...changes };
  if (at.level !== old.level) at.camera = ""; // A place in one level means nothing in another.
  return `#${new URLSearchParams(KEYS.filter((key) => at[key] !== DEFAULTS[key]).map((key) => [key, at[key]]))}`;
}

/** @param {Partial<Address>} changes @param {boolean} [replace] Makes it no step of its own for Back. */
export function go(changes, replace = false) {
  const target = link(changes);
  if (target === link({})) return;
  history[replace ? "replaceState" : "pushState"](null, "", target);
  dispatchEvent(new Event("hashchange"));
}

/** The change that turns a setting on, or off again. @param {keyof Address} key */
export const toggled = (key, value = "1") => ({ [key]: current()[key] === value ? "" : value });

/** The address of the page that may edit holds a secret. */
export const offersEditing = () => !globalThis.savedPreview && location.pathname.startsWith("/edit-");
