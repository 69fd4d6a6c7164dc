// The parts of the page that are text. What comes from the game only ever becomes a text node.

const MOST_ROWS = 200;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter((child) => child != null && child !== ""));
  return made;
}

function swatch(colour) {
  const made = element("i", "swatch");
  made.style.background = colour;
  return made;
}

/** Makes a click on it move the cursor. */
function leadingTo(frame, made) {
  made.dataset.frame = frame;
  return made;
}

function section(id, title, rows, ifEmpty) {
  const more = rows.length > MOST_ROWS ? element("p", "dim", `and ${rows.length - MOST_ROWS} more`) : "";
  const body = rows.length ? rows.slice(0, MOST_ROWS) : [element("p", "dim", ifEmpty)];
  return Object.assign(element("section", "", element("h3", "", title), ...body, more), { id });
}

function treeRow([depth, name, parameters, status], colour) {
  const text = element("span", depth ? "code" : "", texts[name], element("span", "dim", texts[parameters]));
  const made = element("div", depth ? "row" : "row heading", colour && swatch(colour), text, texts[status] && element("span", "status", texts[status]));
  made.style.paddingLeft = `${(colour ? depth - 1 : depth) * 15}px`;
  return made;
}

const treeAt = (history, frame) => recording.trees[latest(history ?? [], frame)?.[2]] ?? [];

function whySection(track, cursor) {
  const changes = track.marksByKind.get("change") ?? [];
  const frame = latest(changes, cursor)?.[0];
  if (frame == null) return section("why", "Why", [], "No change of state yet.");
  const ago = frame === cursor ? "in this frame" : `at frame ${frame}, ${(timeOf(cursor) - timeOf(frame)).toFixed(2)} s ago`;
  const line = (label, text) => element("div", "code", element("span", "dim", `${label} `), text);
  const causes = between(changes, frame, frame).slice(-4).flatMap(([, , request, cause]) => [element("b", "", texts[request]), line("by", texts[cause])]);
  const events = between(track.marksByKind.get("event") ?? [], frame, frame).slice(0, 4).map((mark) => line("on", markText(mark)));
  const values = between(track.changes, frame, frame).slice(0, 5).map((value) => line("as", valueText(value)));
  return section("why", `Why · ${ago}`, [leadingTo(frame, element("div", "why", ...causes, ...events, ...values))]);
}

function mindSections(track, cursor) {
  const [stack, ...queues] = track.lanes.map(([name]) => treeAt(track.sections.get(name), cursor));
  const states = stack.slice(1).map((row) => treeRow(row, row[0] === 1 ? stateColour(texts[row[1]]) : ""));
  const fields = [...track.fields.values()].map((history) => [latest(history, cursor), history.length > 1]);
  // What ever changes comes first, as the rest is mostly settings.
  const values = fields.filter(([value]) => value?.[2] != null).sort((a, b) => b[1] - a[1]).map(([[frame, path, value]]) => {
    const shown = element("span", frame === cursor && frame > track.first ? "fresh" : "", texts[value]);
    return element("div", "row", element("span", "code", element("span", "dim", `${pathText(path)} `), shown));
  });
  return [
    whySection(track, cursor),
    section("stack", "Stack", states, "No state."),
    section("queues", "Queues", queues.flat().map((row) => treeRow(row)), "Not recorded at this frame."),
    section("memory", "Memory", values, "Nothing."),
  ];
}

function otherSections(track, cursor) {
  const bars = track.lanes.flatMap(([, rows]) => rows.map((row) => barAt(row, cursor))).filter(Boolean);
  const marks = between(track.marks, cursor, cursor).map((mark) => element("div", "code", markText(mark)));
  return [
    section("happening", "In this frame", marks, "Nothing happens."),
    section("running", "Running", bars.map((bar) => treeRow([1, bar[2], bar[3]], ENDINGS[texts[bar[4]]])), "Nothing."),
  ];
}

function showDetails(panel, track, cursor) {
  panel.replaceChildren(...(track.part === "mind" ? mindSections : otherSections)(track, cursor));
}

/** What happens around the cursor, which stays a little below the middle. */
function showLog(panel, track, cursor) {
  const split = countUpTo(track.happenings, cursor), start = Math.max(split - 40, 0);
  const entries = track.happenings.slice(start, split + 25).map(([frame, , source, colour, text]) => {
    const cells = [element("span", "code dim", String(frame)), element("span", "dim", swatch(colour), source), element("span", "code", text())];
    return leadingTo(frame, element("div", `entry${frame === cursor ? " now" : frame > cursor ? " later" : ""}`, ...cells));
  });
  panel.replaceChildren(...entries);
  panel.scrollTop = (entries[split - start - 1]?.offsetTop ?? 0) - panel.clientHeight * 0.6;
}

function showTooltip(tooltip, found, x, y) {
  tooltip.hidden = !found;
  if (!found) return;
  tooltip.replaceChildren(...found.lines.map((line) => element("div", "code", line)), element("div", "dim", found.note));
  tooltip.style.left = `${Math.max(Math.min(x + 14, innerWidth - tooltip.offsetWidth - 8), 0)}px`;
  tooltip.style.top = `${y + 18}px`;
}

function agentRow(track) {
  const [now, strip] = [element("span", "now"), element("canvas", "")];
  const row = element("div", "agent", element("div", "", element("span", "", track.name), now), strip);
  row.setAttribute("role", "option");
  drawStrip(penFor(strip, 190, 6), track, axis(firstFrame, lastFrame + 1, 0, 190), 0, 6);
  const states = new Set(stateRows(track).flat().map((bar) => texts[bar[2]]));
  return { track, row, now, words: [track.name, track.part, ...states].join("\n").toLowerCase() };
}

function showAgents(agents, selected, cursor) {
  for (const { track, row, now } of agents) {
    const state = topState(track, cursor), label = state ?? (track.part === "mind" ? "" : track.part);
    if (now.textContent !== label) [now.textContent, now.style.color] = [label, state ? stateColour(state) : ""];
    if (row.ariaSelected !== String(track === selected)) row.ariaSelected = String(track === selected);
  }
}
