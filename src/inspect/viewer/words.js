// The colours and phrases that several panels share.

import { make } from "./basics.js";

export const INK = { page: "#0f1218", stripe: "#151922", line: "#272e3d", dim: "#9ba6bc", text: "#e3e8f2", cursor: "#ffd166" };

/** @type {Record<string, string>} */
export const ENDINGS = { done: "#3fb984", failed: "#f0616d", interrupted: "#e8a33d", suspended: "#8f86e8", running: "#4d9fe8" };

/** @type {Record<string, string>} */
const KINDS = {
  ...ENDINGS, start: ENDINGS.running, change: INK.cursor, event: "#5ccfe6", mail: "#f58fd0", input: "#ff9e64",
  failure: ENDINGS.failed, memory: "#9ad46a", warning: ENDINGS.interrupted,
};

/** For an ending, or the kind of a line. @param {string} kind */
export const colourOf = (kind) => KINDS[kind] ?? "#b8c2d6";

const PALETTE = ["#6f8fc9", "#e2c069", "#e8915a", "#e4677d", "#63c1b0", "#b68be0", "#97c46b", "#d98cba", "#6bb8dd", "#c2a284", "#8088e6", "#4fa87a"];

/** It follows from the name alone, so it is the same in every recording. The seed keeps the usual names apart. @param {string} name */
export function stateColour(name) {
  let hash = 46218;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 16777619) >>> 0;
  return PALETTE[(hash >>> 16) % PALETTE.length];
}

/** Such as `failed: there is no way`. @param {string} ending @param {string} why */
export const withCause = (ending, why) => (why ? `${ending}${ending === "failed" ? ": " : " by "}${why}` : ending);

/** @param {number} seconds */
export const inSeconds = (seconds) => `${seconds.toFixed(seconds < 100 ? 2 : 0)} s`;

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Text in which each very long id is cut to its last digits, and is whole in a tooltip. @param {string} text */
export const withShortIds = (text) =>
  text.split(/(?<![\d.])(\d{13,})(?![\d.])/).map((piece, at) => (at % 2 ? make("abbr", { title: piece }, `…${piece.slice(-4)}`) : piece));
