/** A designer's own questions, a party, and a document with live regions. */

import assert from "node:assert/strict";
import { browserTest, closeBrowserAfterTests } from "./browser.js";

closeBrowserAfterTests();

/** Three castings that each succeed on a 5 or 6, and bring a backlash on a 1. */
const D6_FILES = {
  "d6.rules.toml":
    '[cast]\nroll = "d6"\nrows = [{ total = 1, do = "backlash" }, { total = "2-4" }, { total = "5-6", do = "success" }]',
  "d6.toml": 'name = "Spark"\nsystem = "d6.rules.toml"\nplan.casts = 3\n',
};

browserTest("a question from the lists is answered for one caster and for a party", async (tab) => {
  await tab.useFewTrials();
  await tab.openFiles(D6_FILES);
  await tab.clickButton("+ Ask your own question");
  assert.equal(await tab.getValue("Or type it"), "success and not backlash");
  await tab.fillTextbox("Or type it", "sucess given backlash");
  assert.match(await tab.getText("dialog [role=status]"), /sucess.*success/s);
  await tab.clickButton("Back to the lists");
  await tab.fillTextbox("Call it", "Clean day");
  await tab.clickButton("Ask");
  // (5/6)^3 - (1/2)^3, and then (5/6)^6 - (1/2)^6
  assert.equal(await tab.getText(".questions b"), "45.4%");
  await tab.clickButton("+ Play it as a party");
  assert.deepEqual(await tab.page.locator(".card > summary").allTextContents(), ["Caster 1", "Caster 2"]);
  assert.equal(await tab.getText(".questions b"), "31.9%");
});

browserTest("a copied live region is brought up to date in a document", async (tab) => {
  await tab.useFewTrials();
  await tab.openFiles(D6_FILES);
  await tab.clickButton("Copy Success as a live region");
  await tab.clickButton("Copy");
  const region = (await tab.readClipboard()).trim();
  assert.match(region, /-->33%<!-- \/spellodds -->/);
  await tab.clickButton("Document");
  await tab.fillTextbox("Text of Chapter.md", `It works ${region.replace(">33%<", ">50%<")} of the time.`);
  assert.match(await tab.getText(".report table"), /50%\s+33%/);
  await tab.clickButton("Copy the rebuilt text");
  assert.equal(await tab.readClipboard(), `It works ${region} of the time.`);
  await tab.clickButton("Accept these figures");
  assert.match(await tab.getText(), /Every figure is up to date/);
});

browserTest("suggested DCs go into the list, and the old list is kept", async (tab) => {
  await tab.openFiles({ "mine.csv": "Name,Level,DC,Caster,Notes\nWard,1,30,Adept,Keep me\n" });
  await tab.selectOption("Suggest each spell’s", "DC");
  const suggestion = /(\d+) \(\d+%/.exec(await tab.getText(".report tbody tr"))[1];
  await tab.clickButton("Use these DCs");
  const { bytes } = await tab.downloadFile("Save the list");
  assert.equal(bytes.toString(), `Name,Level,DC,Caster,Notes\nWard,1,${suggestion},Adept,Keep me\n`);
  assert((await tab.getOptions("Spell list")).includes("mine (earlier).csv"));
});
