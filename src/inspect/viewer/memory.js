// An agent's memory at a frame.

import { latest } from "./basics.js";

/** How `trace/drift.rs` writes a value that changes with no think: times on the mind's clock, each with a value. */
const DRIFT = /Drifts\(\[((?:\([\d.]+[nµm]?s, -?[\d.e-]+\)(?:, )?)+)\]\)/g;
/** @type {Record<string, number>} */
const SECONDS_IN = { ns: 1e-9, µs: 1e-6, ms: 1e-3, s: 1 };

/** Puts the number that each drifting value has at `clock` in its place. @param {string} text @param {number} clock */
export function settled(text, clock) {
  if (!text.includes("Drifts(")) return text;
  return text.replace(DRIFT, (_, /** @type {string} */ list) => {
    const points = [...list.matchAll(/([\d.]+)(\D+), ([^)]+)/g)].map(([, time, unit, value]) => [Number(time) * SECONDS_IN[unit], Number(value)]);
    const next = points.findIndex(([time]) => time > clock);
    if (next <= 0) return String(Number(points[next < 0 ? points.length - 1 : 0][1].toFixed(2)));
    const [[start, from], [end, to]] = [points[next - 1], points[next]];
    return String(Number((from + ((to - from) * (clock - start)) / (end - start)).toFixed(2)));
  });
}

/** Whether `inner` is `outer`, or a part of it. @param {string} inner @param {string} outer */
export const isWithin = (inner, outer) => inner.startsWith(outer) && /^(?:$|[.[])/.test(inner.slice(outer.length, outer.length + 1));

/** The fields that it has at `frame`. @param {Track} track @param {number} frame @param {number} clock */
export function fieldsAt(track, frame, clock) {
  return [...track.fields].flatMap(([path, history]) => {
    const held = latest(history, frame);
    if (typeof held?.value !== "string") return [];
    const [text, changes] = [settled(held.value, clock), history.length > 1 || held.frame > track.first];
    return [{ path, text, changes, isFresh: held.frame === frame && frame > track.first }];
  });
}

/** The contacts of each `Perception` in memory. @param {{ path: string, text: string }[]} fields */
export function contactsIn(fields) {
  const texts = new Map(fields.map(({ path, text }) => [path, text]));
  return fields.flatMap(({ path, text }) => {
    const field = (/** @type {string} */ name) => texts.get(path.replace(/awareness$/, name));
    if (!path.endsWith("].awareness") || !field("subject") || !field("is_aware")) return [];
    const senses = (field("senses") ?? "").replaceAll(/[[\]"]/g, "");
    const [subject, isAware, place] = [`#${field("subject")}`, field("is_aware") === "true", field("place") ?? ""];
    return [{ path: path.replace(/\.awareness$/, ""), subject, awareness: Number(text), isAware, senses, place }];
  });
}
