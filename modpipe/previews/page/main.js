import { offersEditing } from "page/data/address.js";
import { SavedSource } from "page/data/saved_source.js";
import { ServerSource } from "page/data/server_source.js";
import { levelView } from "page/level/view.js";
import { Page } from "page/page.js";
import { matrixView } from "page/views/matrix.js";
import { problemsView } from "page/views/problems.js";
import { texturesView } from "page/views/textures.js";

const VIEWS = [texturesView, matrixView, problemsView, levelView];

const saved = globalThis.savedPreview;
const page = new Page(saved ? await SavedSource.unpack(saved) : new ServerSource(), VIEWS);
if (offersEditing()) {
  const { Editing } = await import("page/editing/editing.js");
  page.parts.push(new Editing(page));
}
page.start();
