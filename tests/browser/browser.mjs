// Opens an inspector in the Chromium that is on PATH, or at $CHROMIUM.

import { execSync } from "node:child_process";
import { chromium } from "playwright-core";

export function launch() {
  const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export const drawn = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

/** The page, ways to drive it, and a list that gains each error, dialog and request to elsewhere that it causes. */
export async function open(browser, url, viewport = { width: 1440, height: 820 }) {
  const [page, faults, home] = [await browser.newPage({ viewport }), [], new URL(url)];
  const isOwn = (other) => other.protocol === "data:" || (home.host ? other.origin === home.origin : other.pathname === home.pathname);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && !message.text().startsWith("Failed to load") && faults.push(message.text()));
  page.on("dialog", (dialog) => (faults.push("a dialog"), dialog.dismiss()));
  page.on("request", (request) => isOwn(new URL(request.url())) || faults.push(request.url()));
  await page.goto(url);
  await drawn(page);

  const text = async (selector) => (await drawn(page), (await page.locator(selector).allTextContents()).join("\n"));
  /** It gives the cursor's frame afterwards. */
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    await drawn(page);
    return Number(await page.inputValue("#frame"));
  };
  /** Selects a track, and puts the cursor at `frame` or else at the first line of its log that matches. */
  const goTo = async (name, where) => {
    await page.evaluate(([wanted, frame]) => {
      select(allTracks().find((track) => track.name === wanted));
      moveCursor(frame instanceof RegExp ? view.track.lines.find((line) => frame.test(line.text)).frame : frame);
    }, [name, where]);
    return press();
  };
  const until = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  return { page, faults, text, press, goTo, until };
}
