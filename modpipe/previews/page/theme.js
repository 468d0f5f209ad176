// Light or dark as the system has it, unless the user chose.

const KEY = "modpipe-theme";
const root = document.documentElement;

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A browser may refuse storage, and then the choice lasts as long as the page.
  }
}

export function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
  root.style.colorScheme = next === system ? "" : next;
  withStorage((storage) => storage.setItem(KEY, root.style.colorScheme));
}

withStorage((storage) => (root.style.colorScheme = storage.getItem(KEY) ?? ""));
