// How the level is shown.

/**
 * @typedef {object} Settings
 * @property {boolean} overview
 * @property {boolean} stock
 * @property {boolean} tint
 * @property {boolean} cartoon
 * @property {boolean} paused
 * @property {"nearest" | "sharp" | "smooth"} filter
 * @property {"even" | "stepped" | "interpolated"} shading
 * @property {number} ambient The least light, from 0 to 1.
 * @property {number} strength Of the bloom.
 * @property {number} spread Of the bloom.
 * @property {number} cut The share of the level's height that the overview cuts away.
 */

/** @returns {Settings} */
export const defaultSettings = () => ({
  overview: false,
  stock: false,
  tint: false,
  cartoon: false,
  paused: prefersCalm(),
  filter: "sharp",
  shading: "even",
  ambient: 0.1,
  strength: 0.2,
  spread: 0.6,
  cut: 0,
});

export const prefersCalm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
