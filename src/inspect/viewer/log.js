// All that has happened in the selected track, a line at a time.

import { LongList, byId, countUpTo, make, swatch } from "./basics.js";
import { lineText } from "./links.js";
import { isMuted } from "./model.js";
import { view } from "./view.js";
import { colourOf } from "./words.js";

const logList = new LongList(byId("log"), 22);

/** Those of the selected track that are not muted. */
export const heardLines = () => (view.muted.length ? view.track.lines.filter((line) => !isMuted(line, view.muted)) : view.track.lines);

/** @param {Line} line */
function logRow(line) {
  const when = line.frame === view.cursor ? ".now" : line.frame > view.cursor ? ".later" : "";
  const isHit = view.words.some((word) => line.text.toLowerCase().includes(word));
  return make(
    `div.entry${when}${isHit ? ".hit" : ""}`,
    { "data-frame": line.frame, title: line.text.trim() },
    make("span.code.dim", {}, String(line.frame)),
    make("span.dim", {}, swatch(colourOf(line.kind)), line.source),
    make("span.code", {}, ...lineText(line)),
  );
}

export function showLog() {
  const lines = heardLines(), wanted = view.revealsCursor ? Math.max(countUpTo(lines, view.cursor) - 1, 0) : undefined;
  logList.show(lines.length, (at) => logRow(lines[at]), wanted);
  view.revealsCursor = false;
}
