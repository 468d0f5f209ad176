// Light or dark as the system has it, unless the user chose.

const KEY = "modpipe-theme";

/** @param {(storage: Storage) => void} use */
export function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A browser may refuse storage, and then the choice lasts as long as the page.
  }
}

/** @param {HTMLElement} button */
export function offerThemes(button) {
  const { style } = document.documentElement;
  withStorage((storage) => style.setProperty("color-scheme", storage.getItem(KEY)));
  button.onclick = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (style.colorScheme || system) === "dark" ? "light" : "dark";
    style.colorScheme = next === system ? "" : next;
    withStorage((storage) => storage.setItem(KEY, style.colorScheme));
  };
}
