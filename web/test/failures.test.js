/** Long work, runaway scripts, crashes, damaged links, and text that looks like markup. */

import assert from "node:assert/strict";
import { deflateSync } from "node:zlib";
import { browserTest, closeBrowserAfterTests, PAGE_URL } from "./browser.js";

const MARKUP = "<img src=x onerror=alert(1)>";

closeBrowserAfterTests();

browserTest("a long run shows its progress, can be stopped, and gives way to an edit", async (tab) => {
  await tab.expandDetails("Simulation");
  await tab.getTextbox("Trials").fill("1e12");
  await tab.page.locator(".report progress[value]").waitFor();
  const exact = await tab.getTileValue("Success");
  await tab.clickButton("Stop");
  assert.match(await tab.getText(), /Simulating was stopped/);
  await tab.getButton("Try again").click();
  await tab.page.locator(".report progress[value]").waitFor();
  await tab.fillTextbox("Trials", "1k");
  assert.equal(await tab.getTileValue("Success"), exact);
  assert.match(await tab.getText(), /1,000 trials/);
});

browserTest("a slower method is announced before the wait for it", async (tab) => {
  await tab.createSystem("Runes", "A script");
  const cast = 'tally("success", pool(14, 6).len() + pool(10, 6).len() + pool(3, 6).len()); state';
  await tab.expandDetails("Simulation");
  await tab.getTextbox("Trials").fill("1e12");
  await tab.getTextbox("Script of Runes").fill(`fn tallies() { ["success"] }\nfn cast(state, s) { ${cast} }`);
  const status = tab.page.locator('.report .status[data-state="running"]', {
    hasText: "too large for an exact answer",
  });
  await status.waitFor({ timeout: 120_000 });
  assert.equal(await status.locator("progress").count(), 1);
});

browserTest("a runaway script is rejected, and the page goes on", async (tab) => {
  const createScript = (body) =>
    `fn tallies() { ["success"] }\nfn deep(n) { deep(n + 1) + 1 }\nfn cast(state, s) { ${body} state }`;
  await tab.createSystem("Runes", "A script");
  for (const body of ["loop { }", "deep(0);", 'let text = "x"; loop { text += text; }', "again();"]) {
    await tab.fillTextbox("Script of Runes", createScript(body));
    assert.match(await tab.getText(".out-of-date .error"), /limit|never ends/, body);
  }
  await tab.fillTextbox("Script of Runes", createScript('tally("success");'));
  assert.equal(await tab.getTileValue("Success"), "100%");
});

browserTest(
  "after a crash it says so, and recovers with the work intact",
  async (tab) => {
    // Each reply is made through this, so every worker's next call throws from inside the engine.
    const breakReplies = () => {
      JSON.parse = () => {
        throw new RangeError("out of memory");
      };
    };
    await Promise.all(tab.page.workers().map((worker) => worker.evaluate(breakReplies)));
    await tab.fillTextbox("DC", "21");
    assert.match(await tab.getText(), /crashed.*work is intact/s);
    while (await tab.getButton("Try again").count()) {
      await tab.getButton("Try again").first().click();
      await tab.waitUntilIdle();
    }
    assert.equal(await tab.getTextbox("DC").inputValue(), "21");
    assert.equal(await tab.page.locator(".results").first().getAttribute("data-state"), "done");
  },
  { firefoxSkipReason: "the driver's worker.evaluate fails, so no exception can be injected" },
);

browserTest("a damaged, oversized or newer link is rejected, and the work stays", async (tab) => {
  await tab.fillTextbox("DC", "21");
  await tab.clickButton("Copy link");
  const hash = new URL(await tab.readClipboard()).hash;
  const expectedErrors = {
    [hash.slice(0, -9)]: /damaged/,
    "#hello": /damaged/,
    [`#1.${deflateSync(Buffer.alloc(40 << 20, " ")).toString("base64url")}`]: /past the limit/,
    [hash.replace("#3.", "#4.")]: /newer/,
  };
  for (const [fragment, expected] of Object.entries(expectedErrors)) {
    await tab.page.goto(PAGE_URL + fragment);
    await tab.page.locator(".toast", { hasText: expected }).waitFor();
    await tab.clickButton("Dismiss");
    assert.equal(await tab.getTextbox("DC").inputValue(), "21");
  }
});

browserTest("names stay text, in every view and through a link", async (tab, _profile, createProfile) => {
  const scenario = `name = "${MARKUP}"\nsystem = "flux"\nspell.name = "${MARKUP}"\ncaster.level = 3\nplan.casts = 4`;
  await tab.useFewTrials();
  await tab.openFiles({ "spells.csv": `Name,Level,DC,${MARKUP}\n${MARKUP},1,12,x\n` });
  await tab.clickButton("Compare");
  await tab.openFiles({ "name.toml": scenario });
  await tab.clickButton(`Edit ${MARKUP}`);
  await tab.clickButton("Copy link");
  const other = await (await createProfile()).openTab(await tab.readClipboard());
  for (const view of ["Spell", "Balance", "Best play", "Compare", "Spellbook"]) {
    await other.clickButton(view);
    assert((await other.getText()).includes(MARKUP), view);
    assert.equal(await other.page.locator("img, [onerror]").count(), 0, view);
  }
});

browserTest("its policy forbids the network and any other script", async (tab) => {
  const policy = await tab.page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
  assert.match(policy, /^default-src 'none'; script-src 'sha256-[\w+/=]+' 'wasm-unsafe-eval';/);
  assert.doesNotMatch(policy, /connect-src|https?:|\*|'self'/);
});
