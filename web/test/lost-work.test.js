/** Sequences of ordinary actions that once lost work. */

import assert from "node:assert/strict";
import { browserTest, closeBrowserAfterTests } from "./browser.js";
import { D6_SCRIPT, formatWardSuccess, WARD } from "./fixtures.js";

closeBrowserAfterTests();

browserTest("an edited script is the user's, and its duplicate is independent", async (tab) => {
  const script = D6_SCRIPT.replace("} } }", "}, caster: #{ bonus: 4 } } }");
  await tab.useFewTrials();
  await tab.clickButton("Own system");
  await tab.selectOption("System", "Strain");
  assert.equal((await tab.getOptions("System")).filter((label) => label === "Strain").length, 1);
  await tab.fillTextbox("Script of Strain", script.replace("die(6)", "die(6) + 0 * s.caster.bonus"));
  await tab.clickButton("Duplicate");
  const editor = tab.page.locator(".cm-content");
  await editor.fill((await editor.innerText()).replace("needs: 5", "needs: 4"));
  await tab.waitUntilIdle();
  assert.equal(await tab.getTileValue("Success"), "50.0%");
  await tab.selectOption("System", "Strain", "Yours");
  assert.equal(await tab.getTileValue("Success"), "33.3%");
});

browserTest(
  "a saved archive opens, and unrecognised content replaces nothing",
  async (tab, _profile, createProfile) => {
    await tab.createSystem("Runes", "A script");
    await tab.fillTextbox("Script of Runes", D6_SCRIPT);
    const { name, bytes } = await tab.downloadFile("Save");
    const other = await (await createProfile()).openTab();
    await other.openFiles({ "mine.csv": "Name,Level,DC\nWard,1,12\n" });
    await other.openFiles({ "chart.png": Buffer.from("89504e470d0a1a0a0000000d49484452", "hex") });
    assert.match(await other.getText(".toast"), /chart\.png is no scenario/);
    await other.pasteText("Dear Maud, the game is on Friday.\nBring dice, and do not be late.");
    assert.match(await other.getText(".toast"), /no spell list/);
    assert.match(await other.getText("table"), /Ward/);
    await other.clickButton("Own system");
    await other.openFiles({ [name]: bytes });
    assert.equal(await other.getTileValue("Success"), "33.3%");
  },
);

browserTest("earlier work is listed by name, and the work on screen cannot be discarded", async (tab, profile) => {
  await tab.createSpell("Fireball", "flux");
  await tab.page.close({ runBeforeUnload: true });
  const revisit = await profile.openTab();
  const earlierWork = revisit.page.getByRole("region", { name: "Earlier work" }).getByRole("listitem");
  await revisit.clickButton("Files");
  assert.equal(await earlierWork.count(), 0);
  await revisit.fillTextbox("Name of this work", "Chapter 3");
  await revisit.clickButton("Close");
  await revisit.clickButton("Files");
  assert.match(await earlierWork.innerText(), /^Fireball/);
  revisit.page.once("dialog", (dialog) => dialog.accept());
  await earlierWork.getByRole("button", { name: /^Discard/ }).click();
  await revisit.page.close({ runBeforeUnload: true });
  assert.equal(await (await profile.openTab()).getField("name").inputValue(), "Fireball");
});

browserTest("one file carries all work to another browser", async (tab, _profile, createProfile) => {
  await tab.createSpell("Fireball", "flux");
  await tab.createSpell("Frost Nova", "formula");
  await tab.clickButton("Files");
  const { name, bytes } = await tab.downloadFile("Save all work");
  const other = await (await createProfile()).openTab();
  await other.openFiles({ [name]: bytes });
  assert.equal(await other.getField("name").inputValue(), "Frost Nova");
  await other.selectOption("Scenario", "Fireball", "Yours");
  assert.match(await other.getText(".picker .hint"), /Flux/);
});

browserTest("the text editor stays while invalid TOML is corrected", async (tab) => {
  await tab.openFiles({ "ward.toml": `${WARD}[plan]\ndays = lots` });
  await tab.reload();
  await tab.page.locator(".cm-content").focus();
  await tab.page.keyboard.press("ControlOrMeta+End");
  for (const _ of "lots") await tab.page.keyboard.press("Backspace");
  await tab.typeSlowly("27");
  assert.match(await tab.getSavedText(), /days = 27$/);
});

browserTest("renaming one of several spells keeps the focus, the section and the name", async (tab) => {
  await tab.useFewTrials();
  await tab.openFiles({ "ward.toml": WARD });
  await tab.clickButton("Add a second spell");
  await tab.getTextbox("Name of Spell 2").selectText();
  await tab.page.keyboard.type("St. Elmo's Fire");
  await tab.page.locator('[data-key^="spells."][data-key$=".dc"] input[type=text]').last().click();
  await tab.typeSlowly("12");
  await tab.getTextbox("Name of First").fill("Gate");
  await tab.reload();
  assert.equal(await tab.getValue("Name of Gate"), "Gate");
  assert.equal(
    await tab.page.getByRole("region", { name: "St. Elmo's Fire" }).getByRole("textbox", { name: "DC" }).inputValue(),
    "12",
  );
  await tab.selectOption("casting 1", "St. Elmo's Fire");
  await tab.clickButton("Remove casting 2");
  assert.equal(await tab.getTileValue("Success"), formatWardSuccess(12, 4));
});

browserTest("a book's settings survive a new column and a visit to another system", async (tab) => {
  await tab.openFiles({ "mine.csv": "Name,Level,How hard\nWard,1,12\nGate,2,14\n" });
  await tab.selectOption("How hard", "DC");
  await tab.selectOption("Suggest each spell’s", "DC");
  const expected = await tab.getText("table");
  await tab.selectOption("System", "Flux");
  await tab.selectOption("System", (await tab.getOptions("System"))[0]);
  assert.equal(await tab.getText("table"), expected);
  await tab.openFiles({ "mine.csv": "Name,Level,How hard,School\nWard,1,13,Salt\nGate,2,14,Tide\n" });
  assert.match(await tab.getText("table"), /Novice.*Ward\s+1\s+13/s);
  await tab.selectOption("Spell list", "mine (earlier).csv");
  assert.equal(await tab.getText("table"), expected);
});

browserTest("cells typed in the paste dialog survive a click outside it and a reload", async (tab) => {
  await tab.clickButton("Spellbook");
  await tab.clickButton("Paste cells…");
  await tab.fillTextbox("Cells", "Name\tLevel\nWa");
  await tab.page.mouse.click(2, 2);
  await tab.reload();
  await tab.clickButton("Paste cells…");
  assert.equal(await tab.getValue("Cells"), "Name\tLevel\nWa");
});

browserTest(
  "a message's button reverts the change that it names, after later edits",
  async (tab, _profile, createProfile) => {
    await tab.useFewTrials();
    await tab.openFiles({ "ward.toml": WARD });
    await tab.clickButton("Balance");
    await tab.fillTextbox("Comes closest to", "75%");
    await tab.clickButton("Use DC 12");
    await tab.fillTextbox("Level", "2");
    await tab.clickButton("Undo");
    const expected = WARD.replace("level = 1", "level = 2");
    assert.equal(await tab.getSavedText(), expected);

    await tab.clickButton("Files");
    await tab.clickButton("Delete Ward");
    await tab.clickButton("Undo");
    const stranger = await (await createProfile()).openTab();
    await tab.getTextbox("Link").pressSequentially("x");
    await tab.pressKey("ControlOrMeta+z");
    assert.equal(await tab.getButton("Delete Ward").count(), 1);
    await tab.fillTextbox("Link", await stranger.copyLink());
    await tab.pressKey("Enter");
    await tab.getTextbox("DC").fill("30");
    await tab.clickButton("Back to mine");
    assert.equal(await tab.getSavedText(), expected);
  },
);

browserTest("a link fits in a chat message, whatever has been visited", async (tab) => {
  await tab.useFewTrials();
  for (const view of ["Balance", "Best play", "Compare", "Spellbook", "Own system", "Dice", "Spell"])
    await tab.getButton(view).click();
  await tab.fillTextbox("DC", "21");
  const { length } = await tab.copyLink();
  assert(length < 600, `${length} characters`);
});
