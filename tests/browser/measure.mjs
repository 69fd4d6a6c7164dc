// Prints how long an inspector takes to open and to draw: node tests/browser/measure.mjs FILE

import { pathToFileURL } from "node:url";
import { launch, open } from "./browser.mjs";

const browser = await launch();
const start = performance.now();
const { page } = await open(browser, pathToFileURL(process.argv[2]).href);
console.log(`opening: ${Math.round(performance.now() - start)} ms`);
const results = await page.evaluate(async () => {
  const moves = {
    "moving the cursor": (step) => moveCursor(recording.first + ((recording.last - recording.first) * step) / 100),
    zooming: (step) => zoom(step < 50 ? 0.9 : 1 / 0.9),
    "choosing an agent": () => selectNeighbour(1),
  };
  const lines = [];
  for (const [name, move] of Object.entries(moves)) {
    const began = performance.now();
    for (let step = 0; step < 100; step++) {
      move(step);
      await new Promise(requestAnimationFrame);
    }
    lines.push(`${name}: ${Math.round(100_000 / (performance.now() - began))} frames a second`);
  }
  return lines;
});
console.log(results.join("\n"));
await browser.close();
