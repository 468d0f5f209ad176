import { make } from "page/dom.js";

const CRISP_SIDE = 128; // Art this small is pixel art, or is being enlarged.

/** @param {Source} source @param {string} art */
export function thumbnail(source, art) {
  const image = make("img", { src: source.pictureUrl(art, 0, "thumb"), alt: "", draggable: "false" });
  image.onload = () => {
    image.classList.toggle("crisp", Math.max(image.naturalWidth, image.naturalHeight) <= CRISP_SIDE);
    image.classList.add("loaded");
  };
  image.onerror = () => image.classList.add("failed");
  return image;
}

/** A picture that was asked for in the middle of a save may exist now. */
export function retryThumbnails() {
  for (const image of document.querySelectorAll("img")) {
    if (image.classList.replace("failed", "retried")) image.setAttribute("src", image.src);
  }
}
