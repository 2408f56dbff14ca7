/** Controls do what they say, and text uses the user's names. */

import assert from "node:assert/strict";
import { browserTest, closeBrowserAfterTests } from "./browser.js";
import { D6_SCRIPT, WARD } from "./fixtures.js";

closeBrowserAfterTests();

browserTest("each table of Compare exports as itself, with separate settings", async (tab) => {
  await tab.useFewTrials();
  await tab.page.getByRole("button", { name: /^Download chart/ }).click();
  await tab.fillTextbox("Title", "My chart");
  assert.equal(await tab.getSelect("Footnote").count(), 0);
  await tab.checkRadio("Greyscale");
  await tab.fillTextbox("Width", "2mm");
  await tab.reload();
  await tab.page.getByRole("button", { name: /^Download chart/ }).click();
  assert(await tab.page.getByRole("radio", { name: "Greyscale" }).isChecked());
  await tab.clickButton("Close");
  await tab.clickButton("Spellbook");
  assert.match(await tab.getText("table"), /\d%/);
  await tab.clickButton("Compare");
  const table = tab.page.locator(".table:visible").nth(1);
  await table.getByRole("button").click();
  await tab.waitUntilIdle();
  const preview = await tab.getText(".preview");
  assert(preview.includes(await table.locator("h3").innerText()) && !preview.includes("My chart"), preview);
});

browserTest("Compare uses the user's names, marks a replaced plan, and omits an invalid scenario", async (tab) => {
  await tab.useFewTrials();
  await tab.createSpell("Fireball", "flux");
  await tab.createSpell("Frost Nova", "flux");
  await tab.clickButton("Add a second spell");
  await tab.clickButton("Compare");
  for (const name of ["Fireball", "Frost Nova", "Lantern of the Drowned"])
    await tab.selectOption("Add a scenario", name);
  assert.match(
    await tab.getText("table[aria-label=Scorecard] thead"),
    /Fireball\*\s+Frost Nova\*\s+Lantern of the Drowned\s*$/,
  );
  assert.doesNotMatch(await tab.getText(), /frost.nova|plan\.\w|\.csv|`/);
  assert.match(await tab.getText(".compared"), /Fireball.*replaces its own castings a day \(3 in place of 4\)/s);
  await tab.openFiles({ "bad.toml": 'name = "Broken"\nsystem = "flux"\ncaster.level = "lots"' });
  assert.match(await tab.getText(), /Broken is left out.*Fireball/s);
  await tab.clickButton("Mend Broken");
  assert.equal(await tab.getField("caster.level").inputValue(), "lots");
});

browserTest("a resize or a change of theme neither restarts nor resumes a run", async (tab) => {
  const changeViewport = async (width, themeButton) => {
    await tab.page.setViewportSize({ width, height: 900 });
    const svg = await tab.page.locator(".chart").innerHTML();
    await tab.getButton(themeButton).click();
    await tab.page.waitForFunction((oldSvg) => document.querySelector(".chart").innerHTML !== oldSvg, svg);
  };
  await tab.expandDetails("Simulation");
  await tab.getTextbox("Trials").fill("1e12");
  const progress = await tab.page.locator(".report progress[value]").elementHandle();
  await changeViewport(1100, "Dark theme");
  assert(await progress.evaluate((element) => element.isConnected && element.value > 0));
  await tab.clickButton("Stop");
  await changeViewport(1300, "Light theme");
  await tab.waitUntilIdle();
  assert.match(await tab.getText(), /Simulating was stopped/);
});

browserTest("every error is marked in the TOML, and its button goes to its line", async (tab) => {
  await tab.openFiles({ "ward.toml": WARD });
  await tab.fillTextbox("DC", "hard");
  await tab.fillTextbox("Bonus", "much");
  await tab.checkRadio("TOML");
  assert.deepEqual(await tab.page.locator(".cm-lintRange-error").allInnerTexts(), ['"hard"', '"much"']);
  await tab.clickButton("Go to DC");
  await tab.typeSlowly("X");
  assert.match(await tab.getSavedText(), /dc = X"hard"/);
  const editorBox = await tab.page.locator(".cm-editor").boundingBox();
  assert((await tab.page.locator(".editor-error").first().boundingBox()).y >= editorBox.y + editorBox.height);
});

browserTest("one invalid cell leaves the other rows of a book", async (tab) => {
  await tab.openFiles({ "mine.csv": "Name,Level,DC\nWard,1,12\nGate,2,fiendish\n" });
  assert.match(await tab.getText("table"), /Ward\s+1\s+12\s+\d+%/);
  assert.match(await tab.getText(), /fiendish/);
});

browserTest("Balance opens on an answer in every system, and a new limit is met", async (tab) => {
  await tab.useFewTrials();
  await tab.clickButton("Balance");
  for (const system of ["mythos-earth", "flux", "cthulhu", "emergency", "formula"]) {
    await tab.createSpell(`In ${system}`, system);
    assert.match(await tab.getText(".verdict"), /closest to.*Use /s, system);
  }
  await tab.clickButton("+ Add a limit");
  assert.match(await tab.getTextbox("This limit").getAttribute("placeholder"), /\d%$/);
  assert.match(await tab.getText(".verdict"), /Use DC/);
});

browserTest("a replay's seed replays that trial", async (tab) => {
  await tab.useFewTrials();
  await tab.expandDetails("Watch one trial");
  await tab.clickButton("Roll again");
  const trace = await tab.getText(".replay pre");
  await tab.clickButton("Roll again");
  await tab.fillTextbox("Seed", trace.match(/seed (\d+)/i)[1]);
  assert.equal(await tab.getText(".replay pre"), trace);
});

browserTest("the form states the total bonus, and blames the field at fault", async (tab) => {
  await tab.openFiles({
    "ward.toml":
      'system = "formula"\nspell = { level = 1, dc = 15 }\ncaster = { int = 16, proficiency = 2, proficient = ["Arcana"], bonus = 2 }',
  });
  assert.match(await tab.getText(".totals"), /Arcana at \+7 against DC 15/);
  await tab.fillTextbox("Proficient in", "Arcana Religion");
  assert.match(await tab.getText('[data-key="caster.proficient"] .error'), /Put commas between.*arcana, religion/);
  await tab.fillTextbox("Proficient in", "Arcana");
  await tab.getField("spell.checks.1.roll").fill("Intelligence (Arcanna)");
  await tab.waitUntilIdle();
  assert.match(await tab.getText('[data-key="spell.checks.1.roll"] .error'), /Arcanna/);
});

browserTest("the command for a negative expression has a double hyphen", async (tab) => {
  await tab.clickButton("Dice");
  await tab.fillTextbox("Expression 1", "-1d4+5");
  await tab.expandDetails("On the command line");
  assert.equal(await tab.getText(".result-footer pre"), "spellodds dice -- -1d4+5 4d6kh3");
});

browserTest("script lines that never run are greyed", async (tab) => {
  await tab.createSystem("Runes", "A script");
  const script = D6_SCRIPT.replace("    state\n", '    if die(6) > 6 {\n        tally("success");\n    }\n    state\n');
  await tab.fillTextbox("Script of Runes", script);
  assert.deepEqual(
    (await tab.page.locator(".unreached").allInnerTexts()).map((line) => line.trim()),
    ['tally("success");'],
  );
  await tab.fillTextbox("Script of Runes", script.replace("> 6", "> 5"));
  assert.equal(await tab.page.locator(".unreached").count(), 0);
});

browserTest("best play never shows a near certainty as 100%", async (tab) => {
  await tab.useFewTrials();
  await tab.openFiles({ "day.toml": 'system = "flux"\ncaster.level = 3\nplan.casts = 4' });
  await tab.clickButton("Best play");
  await tab.selectOption("Fears", "Nothing");
  await tab.selectOption("Plays for", "Success at least once");
  assert.match(await tab.getText(".verdict"), /Best play: >99\.9% success/);
});
