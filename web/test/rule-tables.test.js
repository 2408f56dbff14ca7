/** The editor of rule tables. */

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { browserTest, closeBrowserAfterTests, PHONE } from "./browser.js";
import { runSpellodds } from "./command-line.js";

closeBrowserAfterTests();

const RUNES = `# Playtest 3.
name = "Runes"

[keys]
caster.bonus = 2 # Trained.

[cast]
roll = "d20 + bonus"
rows = [
  { total = "10 or less", label = "Fizzles" }, # Harmless.
  { total = "11+", label = "Cast", do = "success" },
]
`;

function getChances(tab, table) {
  return tab.page
    .getByRole("region", { name: `Table ${table}` })
    .locator("li .chance")
    .allInnerTexts();
}

/** A menu lists its items once it has the focus. */
async function pickMenuItem(tab, menu, item) {
  await tab.getSelect(menu).focus();
  await tab.selectOption(menu, item);
}

async function readRulesText(tab) {
  await tab.checkRadio("TOML");
  return (await tab.page.locator(".cm-line").allTextContents()).join("\n");
}

browserTest("a system is entered in the grids, and the command line agrees", async (tab) => {
  await tab.useFewTrials();
  await tab.createSystem("Runes", "Empty tables");
  await tab.getTextbox("Total, row 1 of cast").focus();
  await tab.typeSlowly("1-5");
  assert.deepEqual(await getChances(tab, "cast"), ["25.0%", "75.0%"]);
  await tab.pressKey("Enter");
  await tab.typeSlowly("6+");
  await pickMenuItem(tab, "Add an effect to row 2 of cast", "Success");
  await pickMenuItem(tab, "Add an effect to row 1 of cast", "A new table…");
  await tab.page.keyboard.type("Mishap");
  await tab.pressKey("Enter");

  await tab.page.evaluate(() => navigator.clipboard.writeText("d4\tResult\n1\tBurned\tbacklash\n2–4\tSmoke\t"));
  await tab.getSelect("Condition, row 1 of mishap").focus();
  await tab.pressKey("ControlOrMeta+v");
  await tab.clickButton("Add the rows");
  assert.deepEqual(await getChances(tab, "mishap"), ["6.3%", "18.8%"]);

  await tab.getSelect("Roll, cast").fill("d20 + skill");
  await tab.clickButton("Make skill a key of the caster");
  await tab.getSelect("Roll, cast").fill("d20 + skill + sk");
  await tab.pressKey("Enter");
  assert.equal(await tab.getSelect("Roll, cast").inputValue(), "d20 + skill + skill");
  assert.deepEqual(await getChances(tab, "cast"), ["15.0%", "85.0%"]);

  const directory = mkdtempSync(join(tmpdir(), "spellodds-"));
  writeFileSync(join(directory, "runes.rules.toml"), await readRulesText(tab));
  assert.match(runSpellodds(["run", "runes.rules.toml", "--method", "exact"], directory), /Smoke.*11\.[23]%/);
  rmSync(directory, { recursive: true });

  await tab.clickButton("Copy as a script");
  await tab.getTextbox("Script of Runes script").waitFor();
  assert.equal(await tab.getTileValue("Success"), "85.0%");
});

browserTest(
  "on a phone, a slip is at its cell, and the input and the comments are kept",
  async (tab) => {
    await tab.useFewTrials();
    await tab.openFiles({ "runes.rules.toml": RUNES });
    await tab.fillTextbox("Total, row 2 of cast", "11 or mor");
    await tab.reload();
    const cell = tab.getTextbox("Total, row 2 of cast");
    assert.equal(await cell.inputValue(), "11 or mor");
    assert.equal(await cell.getAttribute("aria-invalid"), "true");
    assert.match(await tab.getText(".grid li:nth-child(2) .slips"), /11 or mor/);
    assert.equal(await tab.page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);

    await tab.fillTextbox("Total, row 2 of cast", "11+");
    await tab.pressKey("Alt+ArrowUp");
    assert(await tab.hasFocus(tab.getTextbox("Total, row 1 of cast")));
    await tab.fillTextbox("Name of key caster.bonus", "caster.d6");
    await tab.pressKey("Enter");
    assert.match(await tab.getText(".name-input .error"), /reads as dice/);
    await tab.fillTextbox("Name of key caster.bonus", "caster.skill");
    await tab.pressKey("Enter");
    const lines = RUNES.replaceAll("bonus", "skill").split("\n");
    assert.equal(await readRulesText(tab), lines.toSpliced(9, 2, lines[10], lines[9]).join("\n"));
  },
  PHONE,
);
