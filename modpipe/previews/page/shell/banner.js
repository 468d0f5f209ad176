// Says so when what the page shows is not the mod as it is now.

import { byId, fill, make } from "page/dom.js";

const STOPPED = {
  message: "modpipe has stopped, so this page shows only what it had already loaded.",
  hint: "Run modpipe preview again, and the page carries on.",
};

export class Banner {
  /** @param {PageState} state */
  show({ build, connected }) {
    const { failure, game, diagnostics, mappings_file: mappings } = build.overview;
    const unreadable = diagnostics.find(
      ({ file, line, severity }) => file === mappings && !line && severity === "error",
    );
    const trouble = connected ? (failure ?? unreadable) : STOPPED;
    const meanwhile = [
      trouble === failure && game && " Below is the last good build.",
      trouble === unreadable && " Until then, none of its lines applies.",
    ];
    document.body.classList.toggle("stopped", !connected);
    byId("failure").hidden = !trouble;
    if (trouble) fill(byId("failure"), make("b", {}, trouble.message), ` ${trouble.hint}`, ...meanwhile);
  }
}
