// The inspector, in headless Chromium. `run.sh` makes the pages.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { drawn, launch, open } from "./browser.mjs";

const MARKUP = '</script><img onerror=alert(1) src=x><!--"';
const browser = await launch();
after(() => browser.close());

/** Runs a test on a page, which must cause no error, dialog or request. */
function onPage(name, file, body) {
  test(name, async () => {
    const { page, faults } = await open(browser, `${process.env.PAGES}/${file}`);
    const text = async (selector) => (await drawn(page), page.locator(selector).textContent());
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
      await drawn(page);
      return Number(await page.inputValue("#frame"));
    };
    await body({ page, text, press });
    assert.deepEqual(faults, []);
  });
}

onPage("names and values from the game stay text", "markup.html", async ({ page, text, press }) => {
  await press("End");
  for (const panel of ["#title", "#agents", "#why", "#stack", "#queues", "#log"]) assert.ok((await text(panel)).includes(MARKUP), panel);
  assert.match(await text("#memory"), /<img onerror.*\/\*SCRIPT\*\//);
  const box = await page.locator("#timeline").boundingBox();
  await page.mouse.move(box.x + box.width - 30, box.y + 50);
  assert.ok((await text("#tooltip")).includes(MARKUP));
  assert.deepEqual([await page.locator("img").count(), await page.locator("script").count()], [0, 2]);
});

onPage("the cursor shows the stack, queues and memory of its frame, and why", "markup.html", async ({ text, press }) => {
  assert.equal(await press("Home", "]", "]"), 3);
  assert.match(await text("#why"), /push_state\(Look\)by Round\.on_event\(Noise\(4\)\).*noises: \[\] → \[4\]/);
  assert.match(await text("#stack"), /Roundsuspended.*Sequence.*parked.*Look { volume: 4 }$/);
  assert.match(await text("#queues"), /sensesStep { turns: 1, trips: true }movementcommunication/);
  assert.equal(await press("ArrowLeft"), 2);
  assert.deepEqual([await text("#stack"), await text("#memory")], ["StackRound", "Memorymotto Nonenoises []"]);
  assert.equal(await press(".", ".", "["), 3);
});

onPage("bars have the colours of their outcomes", "markup.html", async ({ page }) => {
  const colourAt = (name, frame) => page.evaluate(([name, frame]) => {
    const { top } = view.layout.lanes.find((lane) => lane.name === name);
    const pixel = page.timeline.getContext("2d").getImageData(viewAxis().x(frame), top + 8, 1, 1).data;
    return Object.keys(ENDINGS).find((word) => ENDINGS[word] === `#${[...pixel].slice(0, 3).map((it) => it.toString(16)).join("")}`);
  }, [name, frame]);
  await page.keyboard.press("Home");
  await drawn(page);
  const found = [await colourAt("movement", 2.5), await colourAt("senses", 3.5), await colourAt("movement", 6.5), await colourAt("action", 8.5)];
  assert.deepEqual(found, ["suspended", "failed", "interrupted", "running"]);
});

onPage("the mouse zooms, pans and moves the cursor", "castle.html", async ({ page, press }) => {
  const shown = () => page.evaluate(() => [view.from, view.to]);
  const box = await page.locator("#timeline").boundingBox();
  const [x, y] = [box.x + box.width / 2, box.y + 50];
  await page.mouse.click(x, y);
  const middle = await press();
  await page.mouse.wheel(0, -200);
  await page.waitForFunction(() => view.to - view.from < 500);
  await page.mouse.click(x, y);
  assert.ok(Math.abs((await press()) - middle) <= 1, "the frame under the pointer stays there");

  const [from, to] = await shown();
  await page.mouse.down();
  await page.mouse.move(x - 100, y);
  await page.mouse.up();
  const [newFrom, newTo] = await shown();
  assert.ok(newFrom > from + 30 && Math.abs(newTo - newFrom - (to - from)) < 0.01);
  await press("0");
  assert.deepEqual(await shown(), [0, 601]);
});

onPage("agents are found by name or state, and every kind of track opens", "castle.html", async ({ page, text, press }) => {
  await press("/");
  await page.keyboard.type("sniff");
  await press("Enter");
  assert.deepEqual([await page.locator(".agent:visible").count(), await text("#title")], [1, "Fang"]);
  await page.fill("#search", "");
  await page.fill("#frame", "300");
  await press("Enter");
  for (const [name, expected] of [["Castle", /gate: Gate/], ["Script", /fires Swing\("gate"\), every 15s/], ["Frame", /swing a gate runs/]]) {
    await page.locator(".agent", { hasText: name }).click();
    assert.match(await text("#details"), expected);
  }
});

onPage("an empty recording says so", "empty.html", async ({ text, press }) => {
  await press("]", "+", "ArrowDown", "End");
  assert.equal(await text("#title"), "Nothing was recorded");
});
