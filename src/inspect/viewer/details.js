// The panel on the right: the selected track after the cursor's frame.

import { between, byId, dim, fill, make, meter, swatch } from "./basics.js";
import { agentLink, lineText } from "./links.js";
import { game, gameFrame } from "./live.js";
import { contactsIn, fieldsAt, isWithin } from "./memory.js";
import { barAt, clockOf, detailAt, rowsAt } from "./model.js";
import { view } from "./view.js";
import { warningsOf } from "./warnings.js";
import { whyCards } from "./why.js";
import { ENDINGS, INK, colourOf, stateColour, withShortIds } from "./words.js";

const MOST_ROWS = 300;

/** With no rows and no words for that, there is no section. @param {string} id @param {string} title @param {Node[]} rows */
function section(id, title, rows, ifEmpty = "") {
  const more = rows.length > MOST_ROWS && make("p.dim", {}, `and ${rows.length - MOST_ROWS} more`);
  const body = rows.length ? rows.slice(0, MOST_ROWS) : [make("p.dim", {}, ifEmpty)];
  return make("section", { id, hidden: !rows.length && !ifEmpty && "" }, make("h3", {}, title), ...body, more);
}

/** @param {Row} row @param {Child} [before] @param {Child[]} after */
const outlineRow = ({ depth, name, parameters, status }, before, ...after) => make(
  depth ? "div.row" : "div.row.heading",
  { style: `padding-left:${Math.min(Math.max(depth - 1, 0), 8) * 14}px`, title: name + parameters },
  before,
  make(depth ? "span.code" : "span", {}, ...withShortIds(name.replace(/^.* > (?=.* > .* > )/s, "… > ")), make("span.dim", {}, ...withShortIds(parameters))),
  status && make("span.status", {}, status),
  ...after,
);

/** A task with bound parameters is listed within a wrapper of the same name. @param {Row[]} rows */
function withoutWrappers(rows) {
  /** The depths of the wrappers that a row is within. @type {number[]} */
  let wrappers = [];
  return rows.flatMap((row, at) => {
    wrappers = wrappers.filter((depth) => depth < row.depth);
    const next = rows.at(at + 1), isWrapper = !row.parameters && next?.depth === row.depth + 1 && next.name.split(" > ")[0] === row.name;
    if (isWrapper && row.depth > 1) wrappers.push(row.depth);
    return wrappers.at(-1) === row.depth ? [] : [{ ...row, depth: row.depth - wrappers.length }];
  });
}

/** @param {Track} track @param {string} subsystem */
function queueRows(track, subsystem) {
  const rows = withoutWrappers(rowsAt(track, subsystem, view.cursor)), mayForce = game.isLive && view.cursor === gameFrame();
  // Only the first task of a queue runs, with what is within it.
  const waiting = rows.findIndex((row, at) => at > 1 && row.depth === 1);
  return rows.length < 2 && !rows[0]?.status ? [] : rows.map((row, at) => {
    const task = row.name.split(" > ").at(-1), isLeaf = (rows.at(at + 1)?.depth ?? 0) <= row.depth;
    const runs = mayForce && isLeaf && row.depth > 0 && (waiting < 0 || at < waiting);
    const force = (/** @type {string} */ outcome, /** @type {string} */ sign) =>
      runs && make("button.mini", { "data-force": outcome, "data-subsystem": subsystem, "data-task": task, title: `Force ${task} to be ${outcome}` }, sign);
    return outlineRow(row, "", force("done", "✓"), force("failed", "✗"));
  });
}

/** An item of a list mutes the whole list. @param {string} path */
const muteButton = (path) => make("button.mini", { "data-mute": path.replace(/(?<=.)\[.*/s, ""), title: "Hide its changes" }, "mute");

/** @param {ReturnType<typeof fieldsAt>} fields */
function memoryRows(fields) {
  const heard = fields.filter(({ path }) => !view.muted.some((muted) => isWithin(path, muted)));
  // What ever changes comes first, as the rest is mostly settings.
  const rows = heard.sort((a, b) => Number(b.changes) - Number(a.changes)).map(({ path, text, isFresh }) => make(
    "div.row", { title: `${path} ${text}` },
    make("span.code", {}, dim(`${path || "memory"} `), make(isFresh ? "span.fresh" : "span", {}, ...withShortIds(text))),
    game.isLive && make("button.mini", { "data-break": path, title: "Break when it changes" }, "●"),
    muteButton(path),
  ));
  const muted = view.muted.map((path) => make("button.status", { "data-unmute": path, title: "Show it again" }, `${path || "memory"} ×`));
  return muted.length ? [make("div.steps", {}, dim("muted"), ...muted), ...rows] : rows;
}

/** @param {ReturnType<typeof contactsIn>[number]} contact */
const contactRow = ({ path, subject, awareness, isAware, senses, place }) => make(
  "div.score", { title: `${subject}: ${isAware ? "aware" : "not aware"}, ${senses || "not sensed now"}, last at ${place}` },
  make("span", {}, agentLink(subject)),
  meter(awareness, isAware ? ENDINGS.failed : INK.dim),
  make("span.code", {}, awareness.toFixed(2)),
  make("span.code.dim", {}, `${senses || "last"} at ${place}`),
  muteButton(path),
);

/** @param {Track} track */
function mindSections(track) {
  const { cursor } = view, fields = fieldsAt(track, cursor, clockOf(track, cursor)), contacts = contactsIn(fields);
  const stack = withoutWrappers(rowsAt(track, "states", cursor)).slice(1).map((row) => outlineRow(row, row.depth === 1 && swatch(stateColour(row.name))));
  const warnings = warningsOf(track).slice(-3).map(({ frame, text }) => make("div.row.warning", { "data-frame": frame }, `⚠ At frame ${frame} it ${text}`));
  return [
    section("warnings", "Warnings", warnings),
    section("why", "Why", whyCards(track), "Nothing has happened yet."),
    section("stack", "Stack", stack, cursor < track.first || cursor >= track.end ? "Not recorded at this frame." : "No state."),
    section("queues", "Queues", [...track.lanes.keys()].slice(1).flatMap((subsystem) => queueRows(track, subsystem)), "No tasks."),
    section("reservations", "Reservations", rowsAt(track, "reservations held", cursor).map((row) => outlineRow(row))),
    section("perception", "Perception", contacts.map(contactRow)),
    section("memory", "Memory", memoryRows(fields.filter(({ path }) => !contacts.some((contact) => isWithin(path, contact.path)))), "Nothing."),
  ];
}

/** @param {Track} track */
function otherSections(track) {
  const { cursor } = view, bars = [...track.lanes.values()].flat().flatMap((row) => barAt(row.bars, cursor) ?? []);
  const marks = between(track.lines, cursor, cursor).filter((line) => line.source === line.kind).map((line) => make("div.code", {}, ...lineText(line)));
  const running = bars.map((bar) => outlineRow({ depth: bar.depth + 1, name: bar.name, parameters: detailAt(bar, cursor), status: "" }, swatch(colourOf("start"))));
  return [section("happening", "In this frame", marks, "Nothing happens."), section("running", "Running", running, "Nothing.")];
}

export function showDetails() {
  fill(byId("details"), view.track.part === "mind" ? mindSections(view.track) : view.track.part ? otherSections(view.track) : []);
}
