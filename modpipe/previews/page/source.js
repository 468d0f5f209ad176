// Where documents and pictures come from: the server, or the files that `--out` wrote.

import { MISSION } from "./address.js";

const saved = globalThis.savedPreview;
const RETRY_MS = 1000;

export const isLive = !saved;

async function ask(document, query, signal) {
  const response = await fetch(`api/${document}?${new URLSearchParams(query)}`, { signal });
  if (response.status === 204 || response.status === 404) return null;
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

export async function loadLevel(level) {
  return saved ? new Map(saved.levels).get(level) : ask("level", { level });
}

export async function loadDetail(level, texture) {
  if (!saved) return ask("detail", { level, texture });
  const find = (scope) => saved.details.find((d) => d.card.key === texture && d.explanation.level === scope);
  return find(level) ?? find(MISSION);
}

export function pictureUrl(art, frame, view, query) {
  const path = `${saved ? "modpipe-preview/" : ""}art/${art}-${frame}-${view}.png`;
  return query ? `${path}?${new URLSearchParams(query)}` : path;
}

/** Calls `onBuild` with each build's overview, and `onContact` with whether the server answers. */
export async function follow(onBuild, onContact) {
  if (saved) return onBuild(saved.overview);
  let after = "";
  let request;
  // A browser has six connections for all its tabs, so a hidden one gives its own up.
  document.addEventListener("visibilitychange", () => document.hidden && request.abort());
  for (;;) {
    if (after && document.hidden) {
      await new Promise((wake) => document.addEventListener("visibilitychange", wake, { once: true }));
    }
    request = new AbortController();
    let overview;
    try {
      overview = await ask("overview", { after }, request.signal);
    } catch {
      if (request.signal.aborted) continue;
      onContact(false);
      await new Promise((wake) => setTimeout(wake, RETRY_MS));
      continue;
    }
    onContact(true);
    if (overview) {
      after = overview.version;
      onBuild(overview);
    }
  }
}
