// The controls for a live game: pausing, rewinding, breakpoints and inputs.

import { byId, byIdAs, dim, fill, make } from "./basics.js";
import { agentLink } from "./links.js";
import { downloadSave, game, gameFrame, order, rewind } from "./live.js";
import { recording } from "./model.js";
import { follow, moveCursor, view } from "./view.js";

const slider = byIdAs("rewind", HTMLInputElement);
const breakOn = byIdAs("break-on", HTMLSelectElement);
const [breakName, breakValue, breakOwn, eventText] = ["break-name", "break-value", "break-own", "event"].map((id) => byIdAs(id, HTMLInputElement));

/** @param {"pause" | "step" | "run"} what */
export async function play(what) {
  if (game.isLive && (await order(what))) view.follows = true;
}

export const togglePause = () => play(game.status?.paused ? "run" : "pause");

/** @param {Breakpoint} breakpoint */
export const addBreakpoint = (breakpoint) => order({ breakpoints: [...(game.status?.breakpoints ?? []), breakpoint] });

/** @param {number} position */
export const dropBreakpoint = (position) => order({ breakpoints: game.status?.breakpoints.toSpliced(position, 1) ?? [] });

/** Does something to the selected agent. @param {Action} action */
export const giveInput = (action) => order({ input: { agent: view.track.address ?? "", action } });

/** @param {Breakpoint} breakpoint @param {number} position */
const breakpointRow = ({ on, name, value, agent }, position) => make(
  "div.row", {},
  make("span.code", {}, dim(`${on} `), name || "(any)", value && ` = ${value}`, dim(" for "), agent ? agentLink(agent) : "all watched"),
  make("button.mini.shown", { "data-drop-breakpoint": position, title: "Remove it" }, "×"),
);

/** @param {Status["inputs"][number]} input @param {number} position */
function inputRow({ frame, agent, action }, position) {
  const text = "send" in action ? `gets ${action.send}` : `has ${action.force.task} ${action.force.is_done ? "done" : "fail"}`;
  return make(
    "div.row", { "data-frame": frame, title: text },
    make("span.code", {}, dim(`${frame} `), agentLink(agent), ` ${text}`),
    frame >= gameFrame() && make("button.mini.shown", { "data-drop-input": position, title: "Take it back" }, "×"),
  );
}

/** What the selected agent has shown of the kind that is chosen. */
function namesToBreakOn() {
  const { lanes, fields } = view.track;
  if (breakOn.value === "event") return game.status?.events ?? [];
  if (breakOn.value === "memory") return [...fields.keys()];
  const rows = [...lanes].filter(([lane]) => (lane === "states") === (breakOn.value === "state")).flatMap(([, all]) => all);
  const states = breakOn.value === "state" ? game.found.listed.map(([, , state]) => state) : [];
  return [...new Set([...states, ...rows.flatMap((row) => row.bars.slice(-200).map((bar) => bar.name))])].sort();
}

export function showDebugger() {
  const { status, fault, refusal } = game, paused = status?.paused, earliest = status?.earliest ?? undefined;
  byId("live").className = fault ? "lost" : paused ? "paused" : "";
  byId("state").textContent = byId("state").title = fault || paused || "running";
  byId("pause").textContent = paused ? "▶ Run" : "❚❚ Pause";
  Object.assign(byId("refusal"), { textContent: refusal, hidden: !refusal });
  byId("follow").ariaPressed = String(view.follows);
  const budget = `Drag to put the game itself at an earlier frame. Snapshots take ${((status?.snapshot_bytes ?? 0) / 2 ** 20).toFixed(1)} MiB.`;
  const title = status?.no_rewind ? `It cannot rewind, because ${status.no_rewind}` : budget;
  Object.assign(slider, { disabled: earliest === undefined, min: earliest ?? 0, max: recording.last, title });
  if (!slider.matches(":active")) slider.valueAsNumber = gameFrame();
  byIdAs("rewind-here", HTMLButtonElement).disabled = earliest === undefined || view.cursor < earliest || view.cursor === gameFrame();
  breakValue.hidden = breakOn.value !== "memory";
  const options = (/** @type {string[]} */ names) => names.map((value) => make("option", { value }));
  fill(byId("break-names"), options(namesToBreakOn()));
  fill(byId("event-names"), options(status?.events ?? []));
  fill(byId("breakpoints"), status?.breakpoints.map(breakpointRow) ?? []);
  fill(byId("inputs"), status?.inputs.map(inputRow) ?? []);
  eventText.disabled = !view.track.address;
}

export function wireDebugger() {
  byId("pause").onclick = togglePause;
  byId("step").onclick = () => play("step");
  byId("follow").onclick = () => follow(gameFrame());
  byId("rewind-here").onclick = () => rewind(view.cursor);
  byId("download").onclick = downloadSave;
  slider.oninput = () => {
    moveCursor(slider.valueAsNumber);
    void rewind(slider.valueAsNumber);
  };
  breakOn.onchange = showDebugger;
  byId("break-form").onsubmit = async (event) => {
    event.preventDefault();
    const [name, value] = [breakName.value.trim(), breakValue.hidden ? "" : breakValue.value.trim()];
    if (await addBreakpoint({ on: breakOn.value, name, value, agent: breakOwn.checked ? view.track.address : null })) breakName.value = "";
  };
  byId("event-form").onsubmit = (event) => {
    event.preventDefault();
    void giveInput({ send: eventText.value });
  };
}
