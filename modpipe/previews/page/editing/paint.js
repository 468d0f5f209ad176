// Paint this: opens the texture's file in the artist's paint program, and first makes one if need be.

import { make, setPressed } from "page/dom.js";
import { EditDialog } from "page/editing/dialog.js";
import { count } from "page/wording.js";

const SCALES = [1, 2, 4, 8, 16];
const MAX_SIDE = 8192;

/** @param {Editing} editing @param {Target} target @param {Choices} choices @param {Detail} detail @param {number} frame */
export function paint(editing, target, choices, detail, frame) {
  if (choices.own_files) return void editing.do({ action: "paint", ...target, frame });
  const stock = detail.before[detail.start] ?? detail.before[0] ?? detail.after[0];
  const scales = SCALES.filter((scale) => scale * Math.max(stock.width, stock.height) <= MAX_SIDE);
  let chosen = scales.findLast((scale) => scale <= editing.scale) ?? 1;
  const buttons = scales.map((scale) => {
    const size = make("small", {}, `${scale * stock.width} × ${scale * stock.height}`);
    const button = make("button", {}, make("b", {}, `${scale}×`), size);
    setPressed(button, scale === chosen);
    button.onclick = () => {
      chosen = editing.scale = scale;
      for (const other of buttons) setPressed(other, other === button);
    };
    return button;
  });
  const what = choices.is_shared
    ? "Its replacement lies outside this mod. A copy goes into the mod and opens in your paint program."
    : "The game’s picture goes into the mod at this size, and opens in your paint program.";
  const frames = detail.card.frames && `It is an animation of ${count(detail.card.frames, "frame")}.`;
  new EditDialog(
    `Paint ${target.texture}`,
    [
      make("p", {}, what, " Each save then shows here. ", frames),
      !choices.is_shared && make("div", { class: "scales", role: "group", "aria-label": "Size" }, ...buttons),
    ],
    target.level,
    (level) => editing.attempt({ action: "paint", ...target, level, scale: chosen }),
  );
}
