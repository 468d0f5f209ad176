// Documents and pictures from the running program.

import { download } from "page/dom.js";
import { readPackets } from "page/level/packets.js";

const RETRY_MS = 1000;

/** @implements {Source} */
export class ServerSource {
  isLive = true;

  /** @param {string} level */
  level(level) {
    return ask("level", { level });
  }

  /** @param {string} level @param {string} texture */
  detail(level, texture) {
    return ask("detail", { level, texture });
  }

  /** @param {string} level */
  scene(level) {
    return ask("scene", { level });
  }

  /** @param {string} level @param {string[]} names */
  async packets(level, names) {
    const response = await fetch(`api/packets?${new URLSearchParams({ level, names: names.join(" ") })}`);
    if (!response.ok) throw new Error(response.statusText);
    return readPackets(await response.arrayBuffer());
  }

  /** @type {Source["downloadStock"]} */
  downloadStock = (level, texture) => download(`api/stock?${new URLSearchParams({ level, texture })}`);

  /** @type {Source["pictureUrl"]} */
  pictureUrl = (art, frame, view, query) =>
    `art/${art}-${frame}-${view}.png${query ? `?${new URLSearchParams(query)}` : ""}`;

  /** @type {Source["follow"]} */
  follow = async (onBuild, onContact, onSave) => {
    let after = "";
    let request = new AbortController();
    // A browser has six connections for all its tabs, so a hidden tab gives up the one that it waits on.
    document.addEventListener("visibilitychange", () => document.hidden && request.abort());
    for (;;) {
      if (after && document.hidden) {
        await new Promise((wake) => document.addEventListener("visibilitychange", wake, { once: true }));
      }
      request = new AbortController();
      /** @type {Overview | Save | null} */
      let news;
      try {
        news = await ask("overview", { after }, request.signal);
      } catch {
        if (request.signal.aborted) continue;
        after = ""; // The next request is then answered at once.
        onContact(false);
        await new Promise((wake) => setTimeout(wake, RETRY_MS));
        continue;
      }
      onContact(true);
      if (news && "saved_files" in news) {
        const { id, saved_files: files } = news;
        onSave(new Map(files.map((file) => [file, `api/saved?${new URLSearchParams({ file, id })}`])));
      } else if (news) {
        after = news.version;
        onBuild(news);
      }
    }
  };
}

/**
 * The JSON at `api/NAME`, or null if there is no such thing.
 * @param {string} name
 * @param {Record<string, string>} query
 * @param {AbortSignal} [signal]
 */
export async function ask(name, query, signal) {
  const response = await fetch(`api/${name}?${new URLSearchParams(query)}`, { signal });
  if (response.status === 204 || response.status === 404) return null;
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}
