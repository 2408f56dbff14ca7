/** Every error and every piece of advice leads to a control, and every default gives an answer. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { browserTest, closeBrowserAfterTests, PHONE, ROOT } from "./browser.js";
import { D6_SCRIPT, WARD } from "./fixtures.js";

closeBrowserAfterTests();

browserTest("advice names labels, and its buttons focus the control or follow it", async (tab) => {
  await tab.useFewTrials();
  await tab.openFiles({ "day.toml": 'system = "flux"\ncaster.level = 3\nplan.casts = 4' });
  await tab.clickButton("Best play");
  await tab.getSelect("Fears").selectOption("backlash.mean");
  await tab.fillTextbox("Will risk at most", "5%");
  assert.doesNotMatch(await tab.getText(".out-of-date"), /backlash\.chance/);
  await tab.page.locator(".out-of-date").getByRole("button", { name: "Go to the limit" }).click();
  assert(await tab.hasFocus(tab.getTextbox("Will risk at most")));
  await tab.page.locator(".out-of-date").getByRole("button", { name: "Change the risk" }).click();
  await tab.waitUntilIdle();
  assert.equal(await tab.getSelect("Fears").inputValue(), "backlash.chance");
  assert.doesNotMatch(await tab.getText(), /is no percentage/);
});

browserTest("DCs are suggested for a list that has none, whatever the order of choices", async (tab) => {
  const getHeadings = () => tab.page.locator("table").first().locator("thead th").allInnerTexts();
  await tab.openFiles({ "mine.csv": "Name,Level,School\nWard,1,Salt\nGate,2,Tide\n" });
  await tab.selectOption("Suggest each spell’s", "DC");
  assert.match(await tab.getText("table"), /Ward.*\d+ \(\d+(\.\d)?%\)/s);
  const headings = await getHeadings();
  await tab.selectOption("Add a column", "School");
  assert.deepEqual(await getHeadings(), [...headings, "School"]);

  await tab.openFiles({ "mine.csv": "Name,Level,DC,School\nWard,1,12,Salt\nGate,2,13,Tide\n" });
  await tab.selectOption("Suggest each spell’s", "Nothing");
  assert.equal(await tab.page.locator(".out-of-date").count(), 0);
  await tab.selectOption("Add a column", "DC");
  await tab.selectOption("Suggest each spell’s", "DC");
  assert.match(await tab.getText("table"), /\d+ \(\d+(\.\d)?%\)/);
});

browserTest("unticking a worksheet whose heading was matched leaves the table", async (tab) => {
  await tab.openFiles({ "two.xlsx": readFileSync(join(ROOT, "web/test/data/two-worksheets.xlsx")) });
  if (!(await tab.getSelect("How hard").isVisible())) await tab.expandDetails("headings means");
  await tab.selectOption("How hard", "DC");
  await tab.page.getByRole("checkbox", { name: "Rituals" }).click();
  await tab.waitUntilIdle();
  assert.equal(await tab.page.locator(".out-of-date").count(), 0);
  assert.match(await tab.getText("table"), /Ward/);
  assert.doesNotMatch(await tab.getText("table"), /Gate/);
});

browserTest("a script's overridden default and a renamed key each come with a fix", async (tab) => {
  await tab.createSystem("Runes", "A script");
  await tab.fillTextbox("Script of Runes", D6_SCRIPT);
  await tab.checkRadio("Its keys and plan");
  await tab.fillTextbox("Needs", "4");
  await tab.checkRadio("Script");
  assert.match(await tab.getText(), /“Needs” is set to 4 .* the system’s 5 is not used/);
  await tab.fillTextbox("Script of Runes", D6_SCRIPT.replaceAll("needs", "threshold"));
  await tab.clickButton("Remove it");
  assert.equal(await tab.getTileValue("Success"), "33.3%");
});

browserTest("Spellbook offers each script once, and only casters of its system", async (tab) => {
  await tab.clickButton("Spellbook");
  assert.equal((await tab.getOptions("System")).filter((label) => /strain/i.test(label)).length, 1);
  assert.doesNotMatch((await tab.getOptions("Add a caster")).join(), /Phipps/);
  await tab.selectOption("System", "Mythos Earth");
  assert.match((await tab.getOptions("Add a caster")).join(), /Phipps/);
});

browserTest("a first acolyte can be added and named with no error", async (tab) => {
  await tab.createSpell("Rite", "formula");
  await tab.page
    .locator('[data-key="secondary"]')
    .getByRole("button", { name: /^Add a row/ })
    .click();
  await tab.getField("secondary.1.name").fill("Maud");
  await tab.waitUntilIdle();
  assert.equal(await tab.page.locator(".error").count(), 0);
  assert.match(await tab.getSavedText(), /Maud/);
});

browserTest("the focus stays nearby when its button goes, and a double click removes one row", async (tab) => {
  await tab.useFewTrials();
  await tab.openFiles({ "ward.toml": WARD });
  await tab.getSelect("Scenario").press("ArrowDown");
  await tab.pressKey("Escape");
  assert.equal(await tab.getSavedText(), WARD);
  await tab.clickButton("Balance");
  await tab.fillTextbox("Comes closest to", "75%");
  await tab.clickButton("Use DC 12");
  assert(await tab.hasFocus(tab.getButton("Use DC 12")));
  await tab.clickButton("Add a second spell");
  assert(await tab.hasFocus(tab.page.locator(".settings-panel")));
  await tab.clickButton("Compare");
  await tab.page
    .getByRole("button", { name: /^Leave out/ })
    .first()
    .dblclick();
  assert.equal(await tab.page.locator(".compared li").count(), 4);
  assert(await tab.hasFocus(tab.page.locator(".compared")));
});

browserTest(
  "on a phone, the bottom bar applies a suggestion and shows results, progress and Stop",
  async (tab) => {
    const bar = tab.page.locator(".summary-bar");
    await tab.useFewTrials();
    await tab.openFiles({ "ward.toml": WARD });
    await tab.clickButton("Balance");
    await tab.fillTextbox("Comes closest to", "75%");
    await bar.getByRole("button", { name: "Use DC 12", exact: true }).click();
    await tab.waitUntilIdle();
    assert.equal(await tab.getValue("DC"), "12");
    for (const view of ["Best play", "Compare"]) {
      await tab.clickButton(view);
      assert.match(await bar.innerText(), /\d/, view);
    }
    await tab.expandDetails("Simulation");
    await tab.getTextbox("Trials").fill("1e12");
    await tab.page.evaluate(() => scrollTo(0, 0));
    await bar.locator("progress[value]").waitFor();
    await bar.getByRole("button", { name: "Stop" }).click();
    assert.match(await bar.innerText(), /was stopped/);
  },
  PHONE,
);

browserTest("advice about the method leads to the Method control", async (tab) => {
  await tab.expandDetails("Simulation");
  await tab.fillTextbox("Trials", "100");
  await tab.openFiles({ "year.toml": 'system = "flux"\ncaster.level = 9\nplan = { casts = 100, days = 300 }' });
  await tab.clickButton("Go to Method");
  assert(await tab.hasFocus(tab.getSelect("Method")));
});
