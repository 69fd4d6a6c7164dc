// Why an agent is doing what it does: its latest change of state, failure, interruption and decisions.

import { between, dim, latest, make, meter } from "./basics.js";
import { lineText } from "./links.js";
import { isMuted, rowsAt, timeOf } from "./model.js";
import { view } from "./view.js";
import { ENDINGS, INK, colourOf, inSeconds, withShortIds } from "./words.js";

/** @typedef {{ line: Line, title: string, body: Child[] }} Card */

/** @type {(label: string, ...text: Child[]) => HTMLElement} */
const clause = (label, ...text) => make("div.code", {}, dim(`${label} `), ...text);

/** The hook, or the rule and then the hook that has followed it. @param {string} cause */
function causeClauses(cause) {
  const [hook, rule] = cause.split(/, following (?=the rule)/);
  if (!rule) return [clause("by", ...withShortIds(hook))];
  const withoutFolders = rule.replace(/(?<=^the rule at )[^(]*[/\\]/, "");
  return [clause("by", ...withShortIds(withoutFolders)), clause("in", ...withShortIds(hook))];
}

/** @param {Track} track @returns {Card[]} */
function changeCards(track) {
  const changes = track.marks.get("changes") ?? [], frame = latest(changes, view.cursor)?.frame;
  if (frame === undefined) return [];
  const inFrame = (/** @type {string} */ lane) => between(track.marks.get(lane) ?? [], frame, frame).filter((line) => !isMuted(line, view.muted));
  return inFrame("changes").slice(-3).reverse().map((line, at) => {
    // Only the event that the cause names has had a part in it.
    const events = inFrame("events").filter((event) => line.why.includes(`on_event(${event.why})`) || line.why.endsWith(` after ${event.name}`));
    const values = at || line.why.includes("following the rule") ? [] : inFrame("memory").slice(0, 3);
    const body = [
      ...causeClauses(line.why),
      ...events.filter((event) => event.other || !line.why.includes(event.why)).slice(-1).map((event) => clause("on", ...lineText(event))),
      ...values.map((value) => clause("as", ...lineText(value))),
    ];
    return { line, title: line.name, body };
  });
}

/** @param {Track} track @returns {Card[]} */
function endingCards(track) {
  const [failure, input] = ["failures", "inputs"].map((lane) => latest(track.marks.get(lane), view.cursor));
  const stops = track.marks.get("interruptions") ?? [], frame = latest(stops, view.cursor)?.frame;
  // Children end before their parents, so the first is the task that was at work.
  const stop = frame === undefined ? undefined : between(stops, frame, frame)[0];
  const reason = failure?.why ? make("div.code", {}, ...withShortIds(failure.why)) : dim("It gave no reason, as `cx.fail` would.");
  const isByChange = stop && /^\w+_state\(|^shut_down\(/.test(stop.why) && stop.frame !== view.cursor;
  return [
    ...(failure ? [{ line: failure, title: `${failure.name} failed`, body: [reason] }] : []),
    ...(stop && !isByChange ? [{ line: stop, title: `${stop.name} was interrupted`, body: causeClauses(stop.why) }] : []),
    ...(input ? [{ line: input, title: "The debugger", body: [make("div.code", {}, input.why)] }] : []),
  ];
}

/** The options in a note of `Utility`, such as `"eat" 0.40 (hunger = 0.6); "sleep" 0.10, banned`. @param {string} chosen @param {string} text */
function scoreRows(chosen, text) {
  const options = text.split(/; (?="|option \d)/).map((option) => /^(".*?"|option \d+) (-?[\d.]+|\S+?)(?:,? (.*))?$/s.exec(option) ?? ["", option, "", ""]);
  const best = Math.max(...options.map(([, , score]) => Number(score) || 0), 1e-9);
  return options.map(([, name, score, rest = ""]) => make(
    name === chosen ? "div.score.chosen" : "div.score",
    { title: `${name} ${score} ${rest}` },
    make("span", {}, name.replaceAll('"', "")),
    meter(Number(score) / best || 0, name === chosen ? ENDINGS.done : INK.dim),
    make("span.code", {}, score),
    make("span.code.dim", {}, ...withShortIds(rest.replace(/^(.*), banned$/s, "banned $1").replace(/^\((.*)\)$/s, "$1"))),
  ));
}

/** @type {(track: Track, who: string, verb: RegExp) => Line | undefined} */
const lastNote = (track, who, verb) => track.notes.get(who)?.findLast((line) => line.frame <= view.cursor && verb.test(line.why));

/** @param {Track} track @returns {Card[]} */
function decisionCards(track) {
  const running = [...track.lanes.keys()].flatMap((lane) => rowsAt(track, lane, view.cursor)).map((row) => row.name);
  // A decision counts for as long as whatever has made it runs.
  const by = (/** @type {string} */ who, /** @type {RegExp} */ verb) => {
    const line = lastNote(track, who, verb);
    return line && (line.frame === view.cursor || running.some((name) => name.split(" > ").includes(who))) ? [line] : [];
  };
  return [
    ...by("Utility", /^chooses/).map((line) => {
      const [, chosen = "", scores = ""] = /^chooses (.*?), by the scores (.*)$/s.exec(line.why) ?? [];
      return { line, title: `Utility chooses ${chosen}`, body: scoreRows(chosen, scores) };
    }),
    ...by("Priority", /^chooses/).map((line) => ({ line, title: line.text, body: [] })),
    ...by("Choose", /^chooses/).map((line) => {
      const ranking = lastNote(track, "Choose", /^ranks/);
      return { line, title: line.text.replace("chooses", "picks"), body: [ranking && make("div.code", {}, ...withShortIds(ranking.why))] };
    }),
    ...by("Planner", /^(plans|has no plan|is out of budget)/).map((line) => planCard(track, line)),
  ];
}

/** @param {Track} track @param {Line} line @returns {Card} */
function planCard(track, line) {
  const [head, steps = ""] = line.why.split(/: (.*)/s), notes = between(track.notes.get("Planner") ?? [], line.frame - 1, view.cursor);
  const [before, after] = [notes[notes.indexOf(line) - 1], notes.slice(notes.indexOf(line) + 1)];
  const reason = before && /^(replans|drops|leaves)/.test(before.why) && clause("after", before.why);
  if (!head.startsWith("plans")) return { line, title: `Planner ${head}`, body: [make("div.code", {}, steps), reason] };
  const now = after.filter((note) => note.why.startsWith("starts")).length - 1;
  const pills = steps.split(", ").map((step, at) => make(at === now ? "span.status.running" : at < now ? "span.status.done" : "span.status", {}, step));
  return { line, title: `Planner ${head}`, body: [make("div.steps", {}, ...pills), reason] };
}

/** The latest come first. @param {Track} track */
export function whyCards(track) {
  const cards = [...changeCards(track), ...endingCards(track), ...decisionCards(track)];
  const isFailure = (/** @type {Card} */ card) => Number(card.line.kind === "failed");
  return cards.sort((a, b) => b.line.frame - a.line.frame || isFailure(b) - isFailure(a)).slice(0, 5).map(({ line, title, body }) => {
    const when = line.frame === view.cursor ? "in this frame" : `frame ${line.frame}, ${inSeconds(timeOf(view.cursor) - timeOf(line.frame))} ago`;
    return make(
      "div.why", { "data-frame": line.frame, title: line.text.trim(), style: `border-color:${colourOf(line.kind)}` },
      make("div.head", {}, make("b", {}, ...withShortIds(title)), dim(when)), ...body,
    );
  });
}
