// Choosing a replacement among the mod's own files, or from anywhere on the computer.

import { ask } from "page/data/server_source.js";
import { make, setPressed } from "page/dom.js";
import { EditDialog } from "page/editing/dialog.js";
import { offerFiles } from "page/editing/drops.js";
import { count } from "page/wording.js";

const MAX_TILES = 200;

/** @param {Editing} editing @param {Target} target */
export async function pickFile(editing, target) {
  /** @type {ModFile[]} */
  const files = (await ask("files", {}).catch(() => null)) ?? [];
  let chosen = "";
  const words = "Search the mod’s pictures";
  const search = make("input", { type: "search", placeholder: words, "aria-label": words, autofocus: "" });
  const input = make("input", { type: "file", multiple: "", accept: ".png,.tga,.dds", hidden: "" });
  const browse = make("button", {}, "From this computer…");
  const tiles = make("div", { class: "tiles many" });
  const rest = make("p", { class: "hint" });
  const dialog = new EditDialog(
    `Replace ${target.texture}`,
    [make("div", { class: "row" }, search, browse, input), tiles, rest],
    target.level,
    (level) => editing.attempt({ action: "pick", ...target, level, file: chosen }),
  );

  /** @param {ModFile} file */
  function tile({ name, frames, version }) {
    const src = `api/thumbnail?${new URLSearchParams({ name, version })}`;
    const slot = make(
      "div",
      { class: "slot" },
      make("img", { src, alt: "", loading: "lazy", class: "loaded" }),
    );
    const caption = frames > 1 ? `${name.replace(/#\d+\.\w+$/, "")} (${count(frames, "frame")})` : name;
    const button = make("button", { class: "tile", title: name }, slot, make("span", {}, caption));
    setPressed(button, name === chosen);
    button.onclick = () => {
      chosen = name;
      for (const other of tiles.querySelectorAll("button")) setPressed(other, other === button);
      dialog.explain();
      dialog.setReady(true);
    };
    return button;
  }

  function list() {
    const found = files.filter(({ name }) => name.toLowerCase().includes(search.value.toLowerCase()));
    tiles.replaceChildren(...found.slice(0, MAX_TILES).map(tile));
    const left = found.length - MAX_TILES;
    const none = files.length ? "No picture matches." : "The mod has no pictures yet.";
    const tip = "You can also drop files on a card, on the panel or on a wall.";
    rest.textContent =
      left > 0 ? `Search to find ${count(left, "other")}.` : found.length ? tip : `${none} ${tip}`;
  }

  search.oninput = list;
  browse.onclick = () => input.click();
  input.onchange = async () => {
    dialog.close();
    await dialog.closed;
    if (input.files?.length) offerFiles(editing, target, [...input.files]);
  };
  dialog.setReady(false);
  list();
}
