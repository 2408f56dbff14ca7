/** The main task of each view. Expected values are computed from the rules, independently of the engine. */

import assert from "node:assert/strict";
import { browserTest, closeBrowserAfterTests } from "./browser.js";
import { D6_SCRIPT, formatWardSuccess, WARD } from "./fixtures.js";

closeBrowserAfterTests();

browserTest("it opens on an answer, which a simulation then joins", async (tab) => {
  assert.match(await tab.getTileValue("Success"), /^\d+\.\d%$/);
  assert.match(await tab.getText(".tiles"), /simulated \d/);
  await tab.clickButton("Rulings");
  assert.match(await tab.getText("dialog"), /Expertise doubles/);
});

browserTest("the form and the text are one file, whose comments stay", async (tab) => {
  await tab.openFiles({ "ward.toml": WARD });
  assert.equal(await tab.getTileValue("Success"), "50.0%");
  await tab.page.getByRole("slider", { name: "DC slider" }).press("ArrowRight");
  await tab.waitUntilIdle();
  assert.equal(await tab.getTileValue("Success"), formatWardSuccess(16, 4));
  assert.equal(await tab.getSavedText(), WARD.replace("15", "16"));
  await tab.checkRadio("TOML");
  await tab.fillTextbox("Text of Ward", WARD.replace("15", "12"));
  assert.equal(await tab.getTileValue("Success"), formatWardSuccess(12, 4));
  await tab.checkRadio("Form");
  assert.equal(await tab.getTextbox("DC").inputValue(), "12");
});

browserTest("an error is shown at its field, beside the last good answer", async (tab) => {
  await tab.openFiles({ "ward.toml": WARD });
  await tab.fillTextbox("DC", "1O");
  assert.match(await tab.getText('[data-key="spell.dc"] .error'), /1O/);
  assert.doesNotMatch(await tab.getText("main"), /--\w|spell\.dc/);
  assert.match(await tab.getText(".out-of-date"), /Out of date/);
  assert.equal(await tab.getTileValue("Success"), "50.0%");
  await tab.page.reload();
  await tab.fillTextbox("DC", "10");
  assert.equal(await tab.getTileValue("Success"), formatWardSuccess(10, 4));
});

browserTest("checks are edited as rows", async (tab) => {
  await tab.openFiles({ "ward.toml": WARD });
  await tab.clickButton("Add a row to Checks");
  await tab.page.locator('[data-key="spell.checks.2.roll"] input').fill("Wisdom (Religion)");
  await tab.waitUntilIdle();
  await tab.clickButton("Move Checks row 2 up");
  assert.match(await tab.getSavedText(), /Wisdom \(Religion\)" },\n {2}{ roll = "Intelligence/);
});

browserTest("a distribution reads three ways, by keyboard, and a trial is replayed", async (tab) => {
  await tab.openFiles({ "ward.toml": WARD });
  await tab.selectOption("Tally to chart", "Damage");
  for (const [reading, second] of [
    ["Exactly", "25.0%"],
    ["At least", "75.0%"],
    ["At most", "50.0%"],
  ]) {
    await tab.checkRadio(reading);
    await tab.page.locator(".chart").press("ArrowRight");
    assert.equal(await tab.getText(".tooltip b"), second, `2 on 1d4, ${reading}`);
  }
  await tab.expandDetails("Watch one trial");
  await tab.selectOption("Trial to replay", "Failure");
  const trace = await tab.getText(".replay pre");
  assert.match(trace, /failure \+1/);
  await tab.clickButton("Roll again");
  assert.notEqual(await tab.getText(".replay pre"), trace);
});

browserTest("the DC that meets a target is found, and applied with a click", async (tab) => {
  await tab.openFiles({ "ward.toml": WARD });
  await tab.clickButton("Balance");
  await tab.fillTextbox("Comes closest to", "75%");
  assert.match(await tab.getText(".verdict"), new RegExp(`DC 12: ${formatWardSuccess(12, 4)}`));
  await tab.clickButton("Use DC 12");
  assert.equal(await tab.getSavedText(), WARD.replace("15", "12"));
  await tab.checkRadio("Curve or grid");
  await tab.fillTextbox("Over", "10..14");
  assert.match(await tab.getText("table"), new RegExp(`14\\s+${formatWardSuccess(14, 4)}`));
  await tab.clickButton("+ Change a second key");
  await tab.selectOption("And change", "Bonus");
  await tab.fillTextbox("Over these values", "0..2");
  assert.match(await tab.getText("table"), new RegExp(formatWardSuccess(14, 1)));
  await tab.checkRadio("Levers");
  assert.match(await tab.getText("table"), /DC/);
});

browserTest("spells, their order and caution are set in the form", async (tab) => {
  await tab.openFiles({ "ward.toml": WARD });
  await tab.clickButton("Add a second spell");
  await tab.getTextbox("Name of Spell 2").fill("Gate");
  await tab.page.keyboard.press("Tab");
  await tab.waitUntilIdle();
  await tab.page.locator('[data-key="spells.gate.dc"] input[type=text]').fill("12");
  await tab.selectOption("casting 1", "Gate");
  await tab.clickButton("Remove casting 2");
  assert.equal(await tab.getTileValue("Success"), formatWardSuccess(12, 4));
  await tab.expandDetails("settings", tab.page.getByRole("region", { name: "Caution" }));
  await tab.fillTextbox("Most exhaustion to cast", "0");
  assert.match(await tab.getSavedText(), /\[spells\.Gate\]\ndc = 12[^$]*order = \["Gate"\]\nmax_exhaustion = 0/);
});

browserTest("picking a point of the frontier shows its rule, which can be played", async (tab) => {
  await tab.openFiles({
    "day.toml": 'system = "flux"\ncaster = { level = 3 }\nplan = { casts = 6, when_skipped = "rest" }',
  });
  await tab.clickButton("Best play");
  const before = await tab.getText(".verdict");
  await tab.page.locator(".chart").press("Enter");
  await tab.waitUntilIdle();
  assert.equal(await tab.getTextbox("Will risk at most").inputValue(), "0%");
  assert.notEqual(await tab.getText(".verdict"), before);
  assert.match(await tab.getText(".verdict"), /Cast while Flux is at most/);
  await tab.clickButton("Play by this rule");
  await tab.clickButton("Spell");
  assert.equal(await tab.getTileValue("Doom"), "0%");
});

browserTest("the five systems and one's own are compared under one plan", async (tab) => {
  await tab.useFewTrials();
  await tab.openFiles({ "ward.toml": WARD });
  await tab.clickButton("Compare");
  await tab.selectOption("Add a scenario", "Ward");
  await tab.fillTextbox("Castings a day", "1");
  await tab.fillTextbox("Days", "1");
  assert.equal(await tab.page.locator("table[aria-label=Scorecard] thead th").count(), 7);
  assert.match(await tab.getText(".comparison-verdict"), /^\w.* is the most dangerous/);
  assert.match(await tab.getText("table[aria-label=Scorecard] tbody tr"), /^Success.*50\.0%$/s);
  assert.ok((await tab.page.locator(".chart").count()) > 1);
});

browserTest("pasted cells become a table to print, with a heading matched and columns picked", async (tab) => {
  await tab.openFiles({ "ward-base.toml": 'system = "formula"\nrules.naturals = false\ncaster.bonus = 4' });
  await tab.clickButton("Paste cells…");
  await tab.getTextbox("Cells").fill("Spell\tLevel\tHow hard\tSchool\nWard\t1\t15\tSalt\nGate\t2\t10\tTide\n");
  await tab.clickButton("Use these spells");
  await tab.selectOption("How hard", "DC");
  assert.match(await tab.getText("table"), /Ward\s+1\s+15\s+50%/);
  await tab.selectOption("Add a column", "School");
  await tab.selectOption("Add a caster", "A new caster");
  await tab.page.getByRole("button", { name: /^Copy or download .*success/ }).click();
  await tab.selectOption("Format", "Homebrewery");
  await tab.clickButton("Copy");
  assert.match(await tab.readClipboard(), /\| Gate +\| +2 \| +10 \|.*Tide/);
});

browserTest("a dropped list is read, and tables and charts download in every format", async (tab) => {
  await tab.dropFile("mine.csv", "Name,Level,DC\nÆgir,1,13\n");
  await tab.page.getByRole("rowheader", { name: "Ægir" }).waitFor();
  await tab.page.getByRole("button", { name: /^Copy or download .*success/ }).click();
  const files = {};
  for (const format of await tab.page.locator("dialog select").first().locator("option").allInnerTexts()) {
    await tab.selectOption("Format", format);
    const { name, bytes } = await tab.downloadFile("Download");
    files[name] = bytes;
    assert.match(bytes.toString(), name.endsWith("xlsx") ? /^PK/ : /Ægir|\\AE/, format);
  }
  await tab.getButton("Close").click();
  await tab.openFiles({ "book.xlsx": files["book.xlsx"] });
  assert.match(await tab.getSelect("Spell list").inputValue(), /book\.xlsx/);
  assert.match(await tab.getText(".settings-panel"), /headings means/);

  await tab.clickButton("Spell");
  await tab.page.getByRole("button", { name: /^Download chart/ }).click();
  await tab.fillTextbox("Width", "85mm");
  assert.match((await tab.downloadFile("Download SVG")).bytes.toString(), /^<svg .*width="85.00mm".*#0072B2/s);
  await tab.checkRadio("Greyscale");
  assert.doesNotMatch((await tab.downloadFile("Download SVG")).bytes.toString(), /#0072B2/);
  const { bytes } = await tab.downloadFile("Download PNG");
  assert.deepEqual([bytes.toString("latin1", 1, 4), Math.round(bytes.readUInt32BE(16) / 10)], ["PNG", 100]);
  assert.equal(Math.round(bytes.readUInt32BE(bytes.indexOf("pHYs") + 4) * 0.0254), 300);
});

browserTest("a pasted list can be edited, and keeps what was chosen for it", async (tab) => {
  await tab.clickButton("Spellbook");
  const pasteCells = async (dc, buttonName) => {
    await tab.getButton("Paste cells…").click();
    const before = await tab.getTextbox("Cells").inputValue();
    await tab.getTextbox("Cells").fill(`Name\tLevel\tHardness\nWard\t1\t${dc}\nGate\t2\t14\n`);
    await tab.clickButton(buttonName);
    await tab.page.getByRole("dialog").waitFor({ state: "detached" });
    await tab.waitUntilIdle();
    return before;
  };
  await pasteCells(12, "Use these spells");
  await tab.selectOption("Hardness", "DC");
  assert.match(await pasteCells(13, "Update Pasted spells.tsv"), /Ward\t1\t12/);
  assert.match(await tab.getText(), /Ward\s+1\s+13\s+\d+%/);
});

browserTest("with several spells, Balance starts from the first spell's own key", async (tab) => {
  await tab.clickButton("Add a second spell");
  await tab.clickButton("Balance");
  const selected = await tab.page.getByRole("combobox", { name: "Change", exact: true }).inputValue();
  assert.match(selected, /^spells\..+\.dc$/);
  assert.match(await tab.getSelect("So that").inputValue(), /^spells\..+\.success\.per_casting$/);
});

browserTest("a script's keys become a form, and its errors are shown at their lines", async (tab) => {
  await tab.createSystem("Runes", "A script");
  await tab.fillTextbox("Script of Runes", D6_SCRIPT);
  assert.equal(await tab.getTileValue("Success"), "33.3%");
  await tab.fillTextbox("Script of Runes", D6_SCRIPT.replace("die(6)", "dye(6)"));
  assert.match(await tab.getText(".editor-error"), /line 4.*dye/s);
  await tab.clickButton("Undo the last change");
  await tab.fillTextbox("Script of Runes", D6_SCRIPT);
  await tab.checkRadio("Its keys and plan");
  await tab.fillTextbox("Needs", "4");
  assert.equal(await tab.getTileValue("Success"), "50.0%");
});

browserTest("several dice share one chart, as they are typed", async (tab) => {
  await tab.clickButton("Dice");
  await tab.fillTextbox("Expression 1", "2d6");
  await tab.fillTextbox("Expression 3", "2d20kh1");
  assert.match(await tab.getText(".chart"), /2d6.*4d6kh3.*2d20kh1/s);
  assert.match(await tab.getText(), /13\.8/);
  await tab.fillTextbox("Expression 1", "2d6r1");
  assert.match(await tab.getText(".expressions li"), /ro.*rr/s);
});
