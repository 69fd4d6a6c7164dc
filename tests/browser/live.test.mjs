// The live debugger, in headless Chromium against games that these tests start.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { launch, open } from "./browser.mjs";

const { PAGES, EXAMPLES } = process.env;
const [browser, games] = [await launch(), []];
after(() => (games.forEach((game) => game.kill()), browser.close()));

/** Gives the game's process, and the address that it prints. */
async function start(name, ...flags) {
  const game = spawn(`${EXAMPLES}/${name}`, ["--live", ...flags], { cwd: PAGES, stdio: ["ignore", "pipe", "inherit"] });
  games.push(game);
  const [line] = await once(createInterface({ input: game.stdout }), "line");
  return { game, address: /http:\S+/.exec(line)[0] };
}

async function breakOn({ page, until }, on, name) {
  await page.selectOption("#break-on", on);
  await page.fill("#break-name", name);
  await page.click("#break-form button");
  await until("#breakpoints", name);
}

/** A far agent does not think in every frame, and its subsystems take turns. */
async function stepUntil({ page, text }, selector, words) {
  for (let steps = 0; !(await text(selector)).includes(words); steps++) {
    assert.ok(steps < 60, `${selector} never shows ${words}`);
    const frame = await page.evaluate(() => game.status.frame);
    await page.click("#step");
    await gameIsAt(page, frame + 1);
  }
}

const gameIsAt = (page, frame) => page.waitForFunction((it) => game.status.paused && game.status.frame === it && view.cursor === it, frame);
const lastLine = (...flags) => execFileSync(`${EXAMPLES}/castle`, flags, { cwd: PAGES }).toString().trim().split("\n").at(-1);

test("pick, break, rewind, download, edit and run on", async () => {
  const [file, guards] = [`${PAGES}/live.toml`, readFileSync(new URL("../../fixtures/castle/guards.toml", import.meta.url), "utf8")];
  writeFileSync(file, guards);
  const { game, address } = await start("castle", "--archetypes", file);
  const opened = await open(browser, address), { page, text, press, until } = opened;
  await page.locator(".agent", { hasText: "Fang" }).click();
  await until("#title", "Fang");
  await breakOn(opened, "state", "Sniff");
  await page.click("#pause");
  await until("#state", "paused");
  await page.fill("#event", '{"Noise": {"x": 30, "y": 9}}');
  await page.click("#event-form button");
  await until("#inputs", "Noise");
  const sent = await page.evaluate(() => game.status.frame);
  await page.click("#pause");
  await until("#state", "Fang: enters Sniff");
  await until("#why", /push_state\(Sniff\).*live\.toml:\d+/);
  const hit = await press();
  await page.click("#step");
  await gameIsAt(page, hit + 1);

  await page.locator("#rewind").fill(String(sent));
  await until("#state", "checked by digest");
  await gameIsAt(page, sent);
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  assert.equal(download.suggestedFilename(), `frame-${sent}.save`);
  assert.equal(lastLine("--load", await download.path(), "--frames", "0"), lastLine("--frames", String(sent)));

  writeFileSync(file, guards.replace("Grrr...", "Grrr...\n"));
  await page.click("#pause");
  await until("#refusal", /live\.toml:\d+/);
  writeFileSync(file, guards.replace("Grrr...", "Yip!"));
  await page.click("#pause");
  await until("#state", "Fang: enters Sniff");
  await stepUntil(opened, "#log", "Yip!");
  assert.doesNotMatch(await text("#log"), /Grrr/);

  const force = page.locator('[data-subsystem="movement"][data-force="failed"]').last(), task = await force.getAttribute("data-task");
  await force.locator("..").hover();
  await force.click();
  await until("#inputs", `has ${task} fail`);
  await stepUntil(opened, "#why", `${task} failed`);
  assert.deepEqual(opened.faults, []);
  game.kill();
  await once(game, "exit");
});

test("it finds agents, and takes up its watches and breakpoints again after a restart", async () => {
  const first = await start("colony", "--colonists", "100");
  const opened = await open(browser, first.address), { page, text, until } = opened;
  await until("#count", "100 of 100 agents");
  await page.fill("#search", "ada2");
  await until("#count", "1 of 100 agents");
  await page.click("[data-watch]");
  await until("#title", "Ada2");
  await breakOn(opened, "event", "Hit");
  await page.fill("#search", "");
  await page.click("#pause");
  await until("#count", "100 of 100 agents");
  await until("#state", "paused");
  await page.waitForFunction(() => view.cursor === game.status.frame);
  const [x, y] = await page.evaluate(() => projection().place(dots().find((dot) => dot.address === "#3").at));
  await page.click("#map", { position: { x, y } });
  await page.waitForFunction(() => game.status.watched.length === 2 && view.track.name !== "Ada2");
  const staysInView = () => (moveCursor(1), zoom(0.1), follow(recording.last), view.from <= view.cursor && view.cursor < view.to);
  assert.ok(await page.evaluate(staysInView), "a short game that is zoomed into can be followed");
  const picked = await text("#title");

  first.game.kill();
  await until("#state", "not running");
  assert.equal((await start("colony", "--colonists", "100")).address, first.address);
  await until("#state", /^running$/);
  await page.waitForFunction(() => game.status.watched.length === 2 && game.status.breakpoints.length === 1 && view.track.lines.length > 0);
  assert.deepEqual([await text("#title"), opened.faults], [picked, []]);
});
