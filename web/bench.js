/** Measures the page against its targets. SPELLODDS names a release build of the command line, to compare with. */

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { launchBrowser, PAGE_PATH, PAGE_URL, Profile, ROOT, Tab } from "./test/browser.js";
import { runSpellodds } from "./test/command-line.js";

const ROUND_COUNT = Number(process.env.ROUNDS ?? 9);
const BOOK_SPELL_COUNT = 500;
const SYSTEMS = ["formula", "mythos-earth", "flux", "cthulhu", "emergency"];

async function measureMedian(measure, rounds = ROUND_COUNT) {
  const times = [];
  for (let round = 0; round < rounds; round++) times.push(await measure(round));
  return times.sort((a, b) => a - b)[rounds >> 1];
}

function printRow(label, value, target) {
  console.log(`${label.padEnd(56)}${value.padStart(10)}   ${target}`);
}

/** Runs in the page before anything else: notes when an up-to-date answer with a chart is first there. */
function watchOpening() {
  window.opened = new Promise((resolve) => {
    const poll = () =>
      document.querySelector(".tiles b") && document.querySelector(".chart svg")
        ? resolve(performance.now())
        : setTimeout(poll, 2);
    poll();
  });
}

/** Runs in the page: types into a field, and times how long until nothing in the report is stale. */
function timeEdit([key, text]) {
  const input = document.querySelector(`[data-key="${key}"] input[type=text]`);
  const start = performance.now();
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (document.querySelector(".report .stale")) return;
      observer.disconnect();
      // Reading a size makes the browser lay the new answer out.
      void document.body.offsetHeight;
      resolve(performance.now() - start);
    });
    observer.observe(document.querySelector(".report"), { subtree: true, attributes: true, childList: true });
    input.value = text;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  });
}

/** Runs in the page: notes how long each call that simulates takes in its worker, and the longest wait for a frame. */
function watchSimulations() {
  const post = Worker.prototype.postMessage;
  window.simulations = [];
  window.longestFrame = 0;
  Worker.prototype.postMessage = function (message) {
    if (message.name === "startQuery" && message.args[0].query.is_preview === false) {
      let last = performance.now();
      const start = last;
      const timer = setInterval(() => {
        window.longestFrame = Math.max(window.longestFrame, performance.now() - last);
        last = performance.now();
      }, 16);
      const handleMessage = ({ data }) => {
        if (data.kind === "progress") return;
        clearInterval(timer);
        this.removeEventListener("message", handleMessage);
        window.simulations.push(performance.now() - start);
      };
      this.addEventListener("message", handleMessage);
    }
    post.call(this, message);
  };
}

async function measureEdits(tab, key, values) {
  return measureMedian(async (round) => {
    await tab.waitUntilIdle();
    return tab.page.evaluate(timeEdit, [key, String(values[round % values.length])]);
  });
}

/** Runs in the page: sets `window.queryTime` to the time from a full query's first worker call to its answer. */
function watchQueries() {
  const post = Worker.prototype.postMessage;
  let start;
  Worker.prototype.postMessage = function (message) {
    const query = message.args?.[0].query;
    const isFullQuery = query?.type === "book" || query?.is_preview === false;
    if (isFullQuery && message.name === "startQuery") start = performance.now();
    if (isFullQuery && ["startQuery", "answerQuery"].includes(message.name)) {
      const handleMessage = ({ data }) => {
        if (data.kind === "progress") return;
        this.removeEventListener("message", handleMessage);
        window.queryTime = data.kind === "done" ? performance.now() - start : Number.NaN;
      };
      this.addEventListener("message", handleMessage);
    }
    post.call(this, message);
  };
}

function formatBook() {
  const rows = Array.from({ length: BOOK_SPELL_COUNT }, (_, index) => {
    const [level, dc, acolyteCount] = [1 + (index % 9), 10 + (index % 13), index % 5];
    const checks = "Intelligence (Arcana) (diagram),Wisdom (Religion),Intelligence (Arcana)";
    return `Spell ${index + 1},${level},${dc},${checks},${acolyteCount ? `${acolyteCount},+1 with 1` : ","}`;
  });
  return ["Name,Level,DC,Check1,Check2,Check3,Acolytes,Acolyte bonus", ...rows].join("\n");
}

/** Returns the median time of each large query, by label. A new seed in each round bypasses the response cache. */
async function measureLargeQueries(browser, coreCount) {
  const profile = await Profile.create(browser, { coreCount });
  await profile.context.addInitScript(watchQueries);
  const tab = await profile.openTab();
  let seed = 1;
  const measureQuery = () =>
    measureMedian(async () => {
      if (!(await tab.getTextbox("Seed").isVisible())) await tab.expandDetails("Simulation");
      await tab.fillTextbox("Seed", String(++seed));
      return tab.page.evaluate(() => window.queryTime);
    });
  const times = new Map();
  await tab.openFiles({ "book.csv": formatBook() });
  assert.match(await tab.page.locator(".report tbody tr").first().innerText(), /\d%/, "the book has no odds");
  times.set(`a book of ${BOOK_SPELL_COUNT} spells`, await measureQuery());
  await tab.selectOption("Suggest each spell’s", "DC");
  times.set(`a book of ${BOOK_SPELL_COUNT} spells, with suggested DCs`, await measureQuery());
  await tab.clickButton("Compare");
  times.set("the full comparison", await measureQuery());
  await profile.context.close();
  return times;
}

const browser = await launchBrowser();
printRow("the file", `${(statSync(PAGE_PATH).size / 1e6).toFixed(2)} MB`, "under 5 MB");

const opening = await measureMedian(async () => {
  const profile = await Profile.create(browser);
  await profile.context.addInitScript(watchOpening);
  const { page } = new Tab(await profile.context.newPage());
  await page.goto(PAGE_URL);
  const time = await page.evaluate(() => window.opened);
  await profile.context.close();
  return time;
});
printRow("from opening to the first answer and chart", `${opening.toFixed(0)} ms`, "under 1,000 ms");

// The page keeps its last three answers, so each round must ask something else.
const tab = await (await Profile.create(browser)).openTab();
printRow(
  "from an edit to new figures: one casting",
  `${(await measureEdits(tab, "spell.dc", [11, 12, 13, 14, 16])).toFixed(0)} ms`,
  "under 50 ms",
);
await tab.clickButton("Compare");
printRow(
  "from an edit to new figures: five systems",
  `${(await measureEdits(tab, "plan.days", [1, 2, 4, 5, 3])).toFixed(0)} ms`,
  "under 300 ms",
);

await tab.expandDetails("Simulation");
await tab.page.evaluate(watchSimulations);
let pageMs = 0;
let nativeMs = 0;
for (const system of SYSTEMS) {
  await tab.clickButton("Compare");
  await tab.page.locator(".compared").getByRole("button", { name: /^Edit/ }).nth(SYSTEMS.indexOf(system)).click();
  await tab.expandDetails("Simulation");
  await tab.fillTextbox("Trials", "5M");
  pageMs += await measureMedian(async (round) => {
    await tab.fillTextbox("Seed", String(round + 2));
    return tab.page.evaluate(() => window.simulations.at(-1));
  }, 3);
  nativeMs += await measureMedian(() => {
    const start = performance.now();
    runSpellodds(["run", join(ROOT, `scenarios/compare/${system}.toml`), "--trials=5M", "--threads=1"]);
    return performance.now() - start;
  }, 3);
}
printRow(
  "25 million trials, 5 million of each system",
  `${pageMs.toFixed(0)} ms`,
  `${(pageMs / nativeMs).toFixed(1)}× the ${nativeMs.toFixed(0)} ms of one native thread; under 3×`,
);
printRow(
  "the page's longest pause meanwhile",
  `${(await tab.page.evaluate(() => window.longestFrame)).toFixed(0)} ms`,
  "",
);
await tab.page.close();

const oneCoreTimes = await measureLargeQueries(browser, 1);
for (const [label, time] of await measureLargeQueries(browser, 2)) {
  const oneCoreTime = oneCoreTimes.get(label);
  printRow(`${label}: one core`, `${oneCoreTime.toFixed(0)} ms`, "");
  printRow(
    `${label}: two cores`,
    `${time.toFixed(0)} ms`,
    `${(oneCoreTime / time).toFixed(2)}× as fast; at least 1.6×`,
  );
}
await browser.close();
