/** Drives the page from file:// for the tests and the benchmark. Everything specific to one browser is in this file. */

import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../..");
export const PAGE_PATH = resolve(process.env.SPELLODDS_PAGE ?? join(ROOT, "web/dist/spellodds.html"));
export const PAGE_URL = pathToFileURL(PAGE_PATH).href;
export const PHONE = { viewport: { width: 375, height: 740 } };

const TIMEOUT_MS = Number(process.env.SPELLODDS_TIMEOUT_MS ?? 90_000);

export const IS_FIREFOX = process.env.SPELLODDS_BROWSER === "firefox";

let downloadDirectory;

function findExecutable(variable, names) {
  const candidates = process.env.PATH.split(delimiter).flatMap((directory) =>
    names.map((name) => join(directory, name)),
  );
  const path = process.env[variable] ?? candidates.find(existsSync);
  assert(path, `put ${names[0]} on PATH, or set ${variable} to its path`);
  return path;
}

export function launchBrowser() {
  if (IS_FIREFOX) return launchFirefox();
  const executablePath = findExecutable("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Launches an unmodified Firefox, over WebDriver BiDi. */
async function launchFirefox() {
  downloadDirectory = mkdtempSync(join(tmpdir(), "spellodds-downloads-"));
  const browser = await firefox.launch({
    channel: "moz-firefox",
    executablePath: findExecutable("FIREFOX", ["firefox", "firefox-esr"]),
    downloadsPath: downloadDirectory,
    firefoxUserPrefs: {
      "dom.events.testing.asyncClipboard": true,
      // The downloads panel would take the focus from the page, which then fires no focus events.
      "browser.download.alwaysOpenPanel": false,
    },
  });
  browser.on("disconnected", () => rmSync(downloadDirectory, { recursive: true, force: true }));
  // Playwright 1.66 sends this command for every context, and Firefox 157 does not have it.
  const session = browser._connection.toImpl(browser)._browserSession;
  const send = session.send.bind(session);
  session.send = async (method, params) =>
    method === "emulation.setMediaFeaturesOverride" ? {} : send(method, params);
  return browser;
}

/** Playwright emits no event for a blob download in Firefox, so this waits for the file, and then removes it. */
async function takeFirefoxDownload() {
  for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await sleep(50)) {
    const names = readdirSync(downloadDirectory);
    if (names.length !== 1 || names[0].endsWith(".part")) continue;
    const path = join(downloadDirectory, names[0]);
    if (!statSync(path, { throwIfNoEntry: false })?.size) continue;
    const bytes = readFileSync(path);
    rmSync(path);
    return { name: names[0], bytes };
  }
  throw new Error(`no download finished within ${TIMEOUT_MS} ms`);
}

/** A browser profile with separate storage. It records every network request and error of its tabs. */
export class Profile {
  violations = [];

  /** `coreCount` overrides `navigator.hardwareConcurrency`. The other options are those of Playwright's context. */
  static async create(browser, { coreCount, ...options } = {}) {
    const profile = new Profile();
    const context = await browser.newContext({
      viewport: { width: 1360, height: 900 },
      permissions: IS_FIREFOX ? [] : ["clipboard-read", "clipboard-write"],
      ...options,
    });
    context.setDefaultTimeout(TIMEOUT_MS);
    if (coreCount) {
      await context.addInitScript(
        (value) => Object.defineProperty(navigator, "hardwareConcurrency", { value }),
        coreCount,
      );
    }
    context.on("request", (request) => {
      const url = request.url();
      if (!url.startsWith(PAGE_URL) && !/^(blob|data):/.test(url)) profile.violations.push(`request: ${url}`);
    });
    context.on(
      "console",
      (message) => message.type() === "error" && profile.violations.push(`console: ${message.text()}`),
    );
    context.on("weberror", (error) => profile.violations.push(`exception: ${error.error().stack}`));
    profile.context = context;
    return profile;
  }

  async openTab(url = PAGE_URL) {
    const tab = new Tab(await this.context.newPage());
    await tab.page.goto(url);
    await tab.waitUntilIdle();
    return tab;
  }
}

export class Tab {
  constructor(page) {
    this.page = page;
  }

  /** Waits until no job is running. One job may start the next a moment later, so it takes three polls in a row. */
  async waitUntilIdle() {
    await this.page.evaluate(async (timeoutMs) => {
      const isIdle = () => document.querySelector(".results") && !document.querySelector("[data-state=running]");
      const deadline = Date.now() + timeoutMs;
      for (let idleCount = 0; idleCount < 3; idleCount = isIdle() ? idleCount + 1 : 0) {
        if (Date.now() > deadline) throw new Error(`a job is still running after ${timeoutMs} ms`);
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
    }, 2 * TIMEOUT_MS);
  }

  getButton(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  getTextbox(name) {
    return this.page.getByRole("textbox", { name, exact: true });
  }

  getSelect(name) {
    return this.page.getByRole("combobox", { name, exact: true });
  }

  /** Returns the text input of the form field with this key address. */
  getField(address) {
    return this.page.locator(`[data-key="${address}"] input[type=text]`);
  }

  getValue(name) {
    return this.getTextbox(name).inputValue();
  }

  getOptions(name) {
    return this.getSelect(name).locator("option").allTextContents();
  }

  getText(selector = ".report") {
    return this.page.locator(selector).first().innerText();
  }

  getTileValue(tally) {
    return this.page.locator(`.tiles [aria-label="${tally}"] b`).innerText();
  }

  hasFocus(locator) {
    return locator.evaluate((element) => element.contains(document.activeElement));
  }

  async clickButton(name) {
    await this.getButton(name).click();
    await this.waitUntilIdle();
  }

  async fillTextbox(name, text) {
    await this.getTextbox(name).fill(text);
    await this.waitUntilIdle();
  }

  /** Types into the focused element, and lets the page catch up after each character. */
  async typeSlowly(text) {
    for (const character of text) {
      await this.page.keyboard.type(character);
      await this.waitUntilIdle();
    }
  }

  async pressKey(key) {
    await this.page.keyboard.press(key);
    await this.waitUntilIdle();
  }

  async checkRadio(name) {
    await this.page.getByRole("radio", { name, exact: true }).check();
    await this.waitUntilIdle();
  }

  /** Selects the first option with this label, within the option group `group` if one is given. */
  async selectOption(name, label, group) {
    const select = this.getSelect(name);
    const scope = group ? select.locator(`optgroup[label^="${group}"]`) : select;
    await select.selectOption(await scope.getByText(label, { exact: true }).first().elementHandle());
    await this.waitUntilIdle();
  }

  async expandDetails(text, scope = this.page) {
    await scope.locator("summary", { hasText: text }).first().click();
    await this.waitUntilIdle();
  }

  async reload() {
    await this.page.reload();
    await this.waitUntilIdle();
  }

  async createSpell(name, system) {
    await this.clickButton("New spell");
    await this.page.keyboard.type(name);
    await this.getSelect("Magic system").selectOption({ value: system });
    await this.clickButton("Create");
  }

  /** Opens Own system on a new system that starts from the option `source`. */
  async createSystem(name, source) {
    await this.clickButton("Own system");
    await this.clickButton("New system");
    await this.page.keyboard.type(name);
    await this.selectOption("Start from", source);
    await this.clickButton("Create");
  }

  /** Opens files given as `{ name: content }`. */
  async openFiles(files) {
    await this.getButton("Files").click();
    const uploads = Object.entries(files).map(([name, content]) => ({
      name,
      mimeType: "",
      buffer: Buffer.from(content),
    }));
    await this.page.locator("dialog input[type=file]").setInputFiles(uploads);
    await this.page.locator("dialog").waitFor({ state: "detached" });
    await this.waitUntilIdle();
  }

  /** Drops a file on the page. The page reads it asynchronously, so the caller waits for its effect. */
  async dropFile(name, text) {
    const dataTransfer = await this.page.evaluateHandle(
      ([name, text]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], name));
        return transfer;
      },
      [name, text],
    );
    await this.page.dispatchEvent("main", "drop", { dataTransfer });
  }

  /** Pastes `text` through the clipboard, with no input focused. */
  async pasteText(text) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.page.locator(".report").focus();
    await this.pressKey("ControlOrMeta+v");
  }

  async downloadFile(buttonName) {
    if (IS_FIREFOX) {
      await this.getButton(buttonName).click();
      return takeFirefoxDownload();
    }
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.getButton(buttonName).click()]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }

  /** Returns the text of the selected scenario, as Save writes it. */
  async getSavedText() {
    return (await this.downloadFile("Save")).bytes.toString();
  }

  readClipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async copyLink() {
    await this.clickButton("Copy link");
    return this.readClipboard();
  }

  /** Sets a small number of trials, for a test that is not about the simulation. */
  async useFewTrials() {
    await this.expandDetails("Simulation");
    await this.fillTextbox("Trials", "20k");
  }
}

let browser;

/**
 * Declares a test that starts on the page in a new profile, and fails on any network request or console error.
 * `firefoxSkipReason` names a driver feature that Firefox lacks. The other options are those of `Profile.create`.
 */
export function browserTest(name, body, { firefoxSkipReason, ...options } = {}) {
  test(name, { skip: IS_FIREFOX && firefoxSkipReason }, async () => {
    browser ??= await launchBrowser();
    const profiles = [];
    const createProfile = async (overrides) => {
      profiles.push(await Profile.create(browser, { ...options, ...overrides }));
      return profiles.at(-1);
    };
    try {
      const profile = await createProfile();
      await body(await profile.openTab(), profile, createProfile);
      const violations = profiles.flatMap((profile) => profile.violations);
      assert.deepEqual(violations, []);
    } finally {
      await Promise.all(profiles.map((profile) => profile.context.close()));
    }
  });
}

export function closeBrowserAfterTests() {
  after(() => browser?.close());
}
