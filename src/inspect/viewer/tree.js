// The whole definition of each named tree that an agent uses, with the running path and each step's last result.

import { byId, dim, fill, latest, make, swatch } from "./basics.js";
import { rowsAt } from "./model.js";
import { view } from "./view.js";
import { ENDINGS, INK, withCause } from "./words.js";

/** Each step that runs or is parked, with those above it. @param {Tree} tree @param {Row[]} rows */
function livePaths(tree, rows) {
  /** @type {Map<number, string>} */
  const statuses = new Map();
  for (const { step = 0, status } of rows.filter((row) => row.tree === tree)) {
    const word = /parked|suspended/.test(status) ? "suspended" : "running";
    for (let at = step, depth = Infinity; at >= 0 && depth > 0; at--) {
      if (tree.steps[at][0] >= depth) continue;
      depth = tree.steps[at][0];
      if (statuses.get(at) !== "running") statuses.set(at, word);
    }
  }
  return statuses;
}

/** @param {Tree} tree @param {Row[]} rows */
function treeRows(tree, rows) {
  const [paths, results] = [livePaths(tree, rows), view.track.results.get(tree)];
  return tree.steps.flatMap(([depth, name, label, detail], step) => {
    // The list of tasks that a state gives a queue has no node of its own.
    if (!name) return [];
    const [status, last] = [paths.get(step), latest(results?.get(step), view.cursor)];
    const result = last && withCause(last.value.ending, last.value.why);
    return [make(
      `div.step${status ? `.${status}` : ""}`,
      { "data-frame": last?.frame, title: `${label} ${name}${detail}${last ? `\n${result}, since frame ${last.frame}` : ""}`.trim() },
      make("i.guides", { style: `width:${(depth - Number(!tree.steps[0][1])) * 14}px` }),
      swatch(ENDINGS[status ?? last?.value.ending ?? ""] ?? INK.line),
      make("span.code", {}, label && label !== name && make("b", {}, `${label} `), name, dim(detail)),
      (status || last) && make(`span.status.${status ?? last?.value.ending}`, {}, status ?? result),
    )];
  });
}

let lastRunning = "";

export function showTrees() {
  const { track, cursor } = view, box = byId("tree"), rows = [...track.lanes.keys()].flatMap((lane) => rowsAt(track, lane, cursor));
  const used = [...track.results].filter(([, steps]) => [...steps.values()].some(([first]) => first.frame <= cursor)).map(([tree]) => tree);
  // An edit makes another tree of the same name, and only the latest is of interest.
  const latestOfEach = new Map(used.map((tree) => [tree.name, tree]));
  const running = new Set(rows.flatMap((row) => row.tree ?? []));
  for (const tree of running) latestOfEach.delete(tree.name);
  const trees = [...running, ...latestOfEach.values()];
  const shown = trees.map((tree) => make("section", {}, make("h3", {}, tree.name), ...treeRows(tree, rows)));
  fill(box, shown.length ? shown : [make("p.empty", {}, "It has run no named tree yet. The queues show what runs in any other composite.")]);

  const tip = [...(box.querySelector("section")?.querySelectorAll(".step.running") ?? [])].at(-1);
  const nowRunning = `${track.id} ${tip?.textContent}`;
  if (tip && nowRunning !== lastRunning && !box.matches(":hover")) box.scrollTop += tip.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight * 0.6;
  lastRunning = nowRunning;
}
