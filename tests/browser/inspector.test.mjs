// The inspector on recorded files, in headless Chromium. `tests/inspect/pages.rs` writes the small ones.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { drawn, launch, open } from "./browser.mjs";

const MARKUP = '</script><img onerror=alert(1) src=x><!--"';
const { PAGES, EXAMPLES } = process.env;
const play = (game, flags) => execFileSync(`${EXAMPLES}/${game}`, flags.split(" "), { cwd: PAGES });
play("castle", "--frames 2400 --trace castle.html");
play("castle", "--frames 370 --save castle.save");
play("castle", "--frames 50 --load castle.save --trace loaded.html");
play("colony", "--frames 1700 --trace colony.html");
const browser = await launch();
after(() => browser.close());

/** Runs a test on a page, which must cause no error, dialog or request. */
function onPage(name, file, body, viewport) {
  test(name, async () => {
    const opened = await open(browser, pathToFileURL(`${PAGES}/${file}`).href, viewport);
    await body(opened);
    assert.deepEqual(opened.faults, []);
    await opened.page.close();
  });
}

/** Where on the screen the first row of a lane is, at a frame. */
const pointIn = (page, lane, frame) => page.evaluate(([name, at]) => {
  const box = timelineCanvas.getBoundingClientRect();
  return [box.x + viewAxis(timelineCanvas).x(at), box.y + layOut(view.track).find((it) => it.name === name).top + 13];
}, [lane, frame]);

onPage("names and values from the game stay text", "markup.html", async ({ page, text, press }) => {
  await press("End");
  for (const panel of ["#title", "#agents", "#why", "#stack", "#queues", "#log"]) assert.ok((await text(panel)).includes(MARKUP), panel);
  assert.match(await text("#memory"), /<img onerror.*\/\*SCRIPT\*\//);
  await page.mouse.move(...(await pointIn(page, "states", 8.5)));
  assert.ok((await text("#tooltip")).includes(MARKUP));
  assert.deepEqual([await page.locator("img").count(), await page.locator("script").count()], [0, 2]);
});

onPage("the cursor shows the stack, queues and memory of its frame, and why", "markup.html", async ({ text, press }) => {
  assert.equal(await press("Home", "]", "]"), 3);
  assert.match(await text("#why"), /push_state\(Look\)in this frameby Round\.on_event\(Noise\(4\)\).*noises: \[\] → \[4\]/);
  assert.match(await text("#stack"), /Roundsuspended.*Sequence.*parked.*Look { volume: 4 }$/);
  assert.match(await text("#queues"), /sensesStep { turns: 1, trips: true }$/);
  assert.equal(await press("ArrowLeft"), 2);
  assert.deepEqual([await text("#stack"), await text("#memory .code")], ["StackRound", "motto None\nnoises []"]);
  assert.equal(await press(".", ".", "["), 3);
  assert.equal(await press("End"), 8);
  assert.match(await text("#log"), /Wait interrupted by reset_state.*Parallel interrupted.*Sequence interrupted/);
});

onPage("bars have the colours of their outcomes, and failures have a lane", "markup.html", async ({ page, press }) => {
  const colourAt = (lane, frame, down) => page.evaluate(([name, at, y]) => {
    const { top } = layOut(view.track).find((it) => it.name === name);
    const pixel = timelineCanvas.getContext("2d").getImageData(viewAxis(timelineCanvas).x(at), top + y, 1, 1).data;
    return Object.keys(ENDINGS).find((word) => ENDINGS[word] === `#${[...pixel].slice(0, 3).map((it) => it.toString(16)).join("")}`);
  }, [lane, frame, down ?? 6]);
  await press("Home");
  const found = [await colourAt("movement", 2.5), await colourAt("senses", 3.5), await colourAt("movement", 6.5), await colourAt("action", 8.5)];
  assert.deepEqual([...found, await colourAt("failures", 4.5, 13)], ["suspended", "failed", "interrupted", "running", "failed"]);
  assert.equal(await press("f"), 4);
});

onPage("the mouse zooms, pans and moves the cursor, and a reload keeps the place", "castle.html", async ({ page, text, press }) => {
  const shown = () => page.evaluate(() => [view.from, view.to].map(Math.round));
  await page.locator(".agent", { hasText: "Yard" }).click();
  const [x, y] = await pointIn(page, "senses", 1553.5);
  await page.mouse.click(x, y);
  const middle = await press();
  await page.mouse.wheel(0, -200);
  await page.waitForFunction(() => view.to - view.from < 2000);
  await page.mouse.click(x, y);
  assert.ok(Math.abs((await press()) - middle) <= 3 && Math.abs(middle - 1553) <= 3, "the frame under the pointer stays there");

  const [from] = await shown();
  await page.mouse.down();
  await page.mouse.move(x + 100, y);
  await page.mouse.up();
  const place = [await press(), await shown()];
  assert.ok(place[1][0] < from - 100);
  await page.waitForFunction(() => location.hash.includes(`from=${Number(view.from.toFixed(2))}`));
  await page.reload();
  assert.deepEqual([await text("#title"), await press(), await shown()], ["Yard", ...place]);
  await press("0");
  assert.deepEqual(await shown(), [0, 2401]);
});

onPage("a search finds names, states and all that has happened", "castle.html", async ({ page, text, press }) => {
  await press("/");
  await page.keyboard.type("sniff");
  await press("Enter");
  assert.deepEqual([await text(".agent .name"), await text("#title")], ["Fang", "Fang"]);
  await page.fill("#search", "bell");
  assert.equal(await text(".agent .name"), "Castle");
});

onPage("values are as they are at the cursor, in every kind of track", "castle.html", async ({ text, goTo }) => {
  const levels = [];
  for (const frame of [420, 600, 1000]) levels.push((await goTo("Hall", frame), Number(/alert\.level ([\d.]+)/.exec(await text("#memory"))[1])));
  assert.ok(levels[0] > 75 && levels[1] < 75 && levels[1] > 30 && levels[2] === 0, String(levels));
  for (const [name, frame, expected] of [
    ["Castle", 200, /gate: Gate.*is_open: false/], ["Castle", 450, /gate: Gate.*is_open: true/],
    ["Script", 300, /fires Swing\("gate"\), every 15s/], ["Frame", 300, /swing a gate runs/],
    ["Hall", 370, /Reservationsattack 0.*Perception#\d+1\.00sight at/],
    ["Fang", /push_state\(Doze\)/, /by the rule at guards\.toml:\d+in Prowl\.think/],
  ]) {
    await goTo(name, frame);
    assert.match(await text("#details"), expected);
  }
});

onPage("an event leads to its sender, and so does a dot on the map", "castle.html", async ({ page, text, goTo }) => {
  await goTo("Kitchen", /^Call/);
  assert.match(await text("#why"), /on from Hall: Call/);
  await page.locator("#log .entry", { hasText: "Call {" }).first().locator(".link").click();
  assert.equal(await text("#title"), "Hall");
  const [x, y] = await page.evaluate(() => projection().place(dots().find((dot) => dot.name === "Kitchen").at));
  await page.click("#map", { position: { x, y } });
  assert.equal(await text("#title"), "Kitchen");
});

onPage("the log holds the whole run, and stays still under the pointer", "castle.html", async ({ page, text, press }) => {
  await page.locator("#log").evaluate((log) => (log.scrollTop = log.scrollHeight));
  await drawn(page);
  const row = page.locator(".entry").nth(3), frame = Number(await row.getAttribute("data-frame"));
  assert.ok(frame > 2200 && (await row.getAttribute("title")));
  await row.dblclick({ delay: 60 });
  assert.deepEqual([await press(), Number(await row.getAttribute("data-frame"))], [frame, frame]);

  const before = await press("End"), box = await page.locator(".why .code").first().boundingBox();
  await page.mouse.move(box.x + 2, box.y + 8);
  await page.mouse.down();
  await page.mouse.move(box.x + 90, box.y + 8);
  await page.mouse.up();
  assert.deepEqual([await press("Alt+ArrowLeft"), await page.evaluate(() => getSelection().isCollapsed)], [before, false]);

  await page.mouse.move(...(await pointIn(page, "senses", 500)));
  assert.match(await text("#tooltip:visible"), /Watch/);
  await press("ArrowDown");
  assert.equal(await text("#tooltip:visible"), "");
});

onPage("a field can be muted", "castle.html", async ({ page, text, goTo }) => {
  await goTo("Hall", 340);
  assert.match(await text("#log"), /alert\.level/);
  await page.locator("#memory .row", { hasText: "alert.level" }).hover();
  await page.click('[data-mute="alert.level"]');
  assert.doesNotMatch(await text("#log, #why"), /alert\.level/);
  await page.click("[data-unmute]");
  assert.match(await text("#memory .row"), /alert\.level/);
});

onPage("a loaded game has its own frames and times", "loaded.html", async ({ text, press }) => {
  assert.deepEqual([await press("Home"), await text("#time"), await press("End"), await text("#time")], [370, "18.50 s", 420, "21.00 s"]);
});

onPage("scores, plans, trees and failures are explained", "colony.html", async ({ page, text, goTo }) => {
  const cook = await page.evaluate(() => allTracks().find((track) => track.notes.has("Planner")).name);
  await goTo(cook, /Planner starts/);
  assert.match(await text("#why"), /Planner plans `dinner` at a cost of \d+/);
  assert.match(await text("#why .status.running"), /^(chop|light|fetch)$/);
  assert.match(await text(".score.chosen"), /^cook0\.\d+food_in_store = /);
  await page.click("#show-tree");
  assert.match(await text("#tree .step.running"), /Utility.*\ncook .*\n.*\nPlanner/);
  assert.match(await text("#tree .step:not(.running)"), /haul .*/);
  assert.match(await text("#tree .status.done"), /done/);

  await page.click("#show-problems");
  await page.fill("#search", "no slot is free");
  await drawn(page);
  const problem = page.locator(".problem").nth(2), name = await problem.locator(".name").first().textContent();
  await problem.click();
  assert.equal(await text("#title"), name);
  assert.match(await text("#why .why:nth-of-type(1)"), /failedin this frame.*no slot is free/);
});

onPage("thrashing and long waits are flagged, and a rule is blamed for what it does", "troubles.html", async ({ page, text, goTo }) => {
  assert.equal(await page.locator(".agent .flag").count(), 2);
  await page.click("#show-problems");
  assert.match(await text(".problem"), /Ditherer.*thrashes: \d+ changes of state.*\nSleeper.*waits 39\.\d+ s in WaitForEvent, in the state Nap$/s);
  await goTo("Hoarder", /^chest\.coins/);
  assert.match(await text("#log"), /chest\.coins: None → 3/);
  assert.doesNotMatch(await text("#log"), /gone/);
  await goTo("Hoarder", /switch_state/);
  assert.match(await text("#why .why:nth-of-type(1)"), /^switch_state\(Rich\)in this frameby the rule at troubles\.toml:\d+ \(.*= 3\)in Poor\.think$/);
});

for (const [width, height] of [[720, 800], [1024, 640], [720, 600]]) {
  onPage(`all is readable at ${width}x${height}`, "castle.html", async ({ page }) => {
    const [why, log] = [await page.locator(".why").first().boundingBox(), await page.locator("#log").boundingBox()];
    assert.ok(why.x + why.width <= width && why.y + why.height <= height && log.height > 8 * 22, JSON.stringify([why, log]));
    assert.ok(await page.evaluate(() => [...document.querySelectorAll("header, main, nav")].every((it) => it.scrollWidth <= it.clientWidth)));
  }, { width, height });
}

onPage("an empty recording says so", "empty.html", async ({ text, press }) => {
  await press("]", "+", "ArrowDown", "End", "p");
  assert.equal(await text("#title"), "Nothing was recorded");
});
