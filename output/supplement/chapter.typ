#set document(title: "The Tidewrack Folio", date: none)
#set page(paper: "us-letter", margin: 15mm, columns: 2)
#set columns(gutter: 8mm)
#set text(size: 9.5pt)
#set par(justify: true)

#place(top + center, scope: "parent", float: true)[
  #text(size: 22pt, smallcaps[The Tidewrack Folio])

  _Formulas found swollen with brine, in the hold of a ship that no harbour remembers_
]

The Folio's pages show each diagram plainly, so anyone who has it open draws with advantage. That is all the help it
gives. Its first leaf is the Tide Ward, which an adept completes in /* spellodds run tide-ward.toml --caster ../../scenarios/casters/adept.toml --measure success */83%/* /spellodds */ of castings and a
novice in /* spellodds run tide-ward.toml --caster ../../scenarios/casters/novice.toml --measure success */50%/* /spellodds */. Backlash comes either way, and costs the adept
on average /* spellodds run tide-ward.toml --caster ../../scenarios/casters/adept.toml --measure damage.mean */5.0/* /spellodds */ hit points a casting.

== The grimoire

A party can manage the first few workings early. The last two are there to be feared, and to be stopped.

/* spellodds book ../../scenarios/spellbook.csv --base ../../scenarios/spellbook-base.toml --caster ../../scenarios/casters/party-level-3.toml --caster ../../scenarios/casters/party-level-7.toml --caster ../../scenarios/casters/party-level-11.toml --measure success --title "Chance that the party completes each formula" --notes short */
#block(sticky: true, below: 0.7em, strong("Chance that the party completes each formula"))
#[#set par(justify: false)
#set text(size: 0.75em)
#table(
  columns: (auto, auto, auto, auto, auto, auto, auto,),
  align: (left, right, right, right, right, right, left,),
  stroke: none,
  inset: (x: 0.35em, y: 0.35em),
  table.header(
    table.hline(stroke: 0.8pt),
    strong("Spell"), strong("Level"), strong("DC"), strong("Level 3"), strong("Level 7"), strong("Level 11"), strong("Led by"),
    table.hline(stroke: 0.4pt),
  ),
  "Whisper Under the Door", "1", "12", "86%", "88%", "92%", "Odile",
  "Brine Sight", "1", "13", "80%", "82%", "89%", "Odile",
  "Gull’s Errand", "1", "13", "81%", "83%", "89%", "Odile",
  "Knot of Slack Water", "2", "14", "74%", "76%", "84%", "Odile",
  "Borrowed Gills", "2", "15", "66%", "69%", "78%", "Odile",
  "The Ninth Wave", "2", "18", "24%", "26%", "37%", "Sefa",
  "Lantern of the Drowned", "3", "16", "58%", "61%", "72%", "Odile",
  "Barnacle Ward", "3", "17", "48%", "52%", "63%", "Odile",
  "Bell Beneath the Bay", "5", "20", "17%", "18%", "30%", "Brannoch",
  "Ægir’s Ledger", "5", "21", "12%", "14%", "25%", "Odile",
  "Opening of the Salt Gate", "7", "24", "11%", "20%", "39%", "Odile",
  "Unmoor the Moon", "9", "28", "0%†", "0%†", "0%†", "Odile",
  table.hline(stroke: 0.8pt),
)]
#block(above: 0.7em, text(size: 0.75em, "Success per casting. † A check cannot be passed. Opening of the Salt Gate: at least four acolytes; at most twelve; +1 with six acolytes, +2 with nine, +3 with twelve. Level 3: level 3. Level 7: level 7. Level 11: level 11. Caster: INT 18; WIS 12; proficient in Arcana and History; spellcaster; 27 HP; in a party with Brannoch (CON 14, WIS 18, proficient in Religion and Medicine, spellcaster, 38 HP), Sefa (CHA 18, proficient in Persuasion, expertise in Performance, spellcaster, 33 HP) and Tamsin (DEX 16, WIS 16, proficient in Yog-Sothothery and Perception, taint 1, 36 HP). Situation: an example of the diagram is at hand. Plan: a single casting, led by whoever is best. Doom and ruin are the primary caster's alone, and leave out the secondaries. The primary caster is whoever gives a fresh casting its best chance. Exact."))
/* /spellodds */

== Damaged leaves

Brine has blurred some copies of the Ward. Raise the DC to suit: an adept's odds are closest to even at DC /* spellodds tune tide-ward.toml --caster ../../scenarios/casters/adept.toml --vary spell.dc --target success=50% */19/* /spellodds */.

/* spellodds sweep tide-ward.toml --caster ../../scenarios/casters/adept.toml --caster ../../scenarios/casters/novice.toml --vary spell.dc=10..24 --measure success --title "The Tide Ward, by DC" --notes short --chart sweep --theme print --width 85mm */
#image("chapter-typ-sweep.png", alt: "The Tide Ward, by DC")
/* /spellodds */

== Formulas or Flux?

A table that would rather its scholars were wizards can use Flux. This is what changes.

/* spellodds compare ../../scenarios/compare/formula.toml ../../scenarios/compare/flux.toml --verdict */
#par("Formula is the most dangerous under this plan, with the most ruin: 4%, against 0% for Flux. In Formula, 90% of the ruined had a first Doom caused by exhaustion reaching level 6. There, Doom is “the primary drops to 0 HP or reaches exhaustion 6”, and ruin is “the primary dies outright”. Of its first Dooms, 83% are caused by damage, and 53% come on day 3.")

#par("Flux has the most Doom: 28%, against 21% for Formula. In Flux, Doom is “a Doom on the Flux table, which as written bars magic for the day, and the second time for a week”, and ruin is “the Final Doom, which is the third: their magic is gone for good”. Of its first Dooms, 50% are caused by a chained spell (a tie with a planned casting), and 92% come with casting 3 of a day.")

#list(
  "The order changes with the pace. The most Doom: none at 1 casting a day; Flux at 2 to 3 castings a day (28% at 3); Formula at 4 to 5 castings a day (95% at 4); a tie between Formula and Flux at 6 castings a day.",
  "The most ruin: none at 1 to 2 days; Formula at 3 to 30 days (96% at 14). Ruin cannot come before day 9 in Flux.",
  "The one assumption that moves Doom the most. Formula: the spell's level (21% at 2, 99% at 3). Flux: Flux die (28% at 6, 64% at 7).",
  "How it feels, at least once in the plan. A day with no spell: 35% for Formula and 1% for Flux. Three failures in a row: 47% for Formula and <1% for Flux.",
)

#par("Plan: 3 castings a day for 3 days (9 castings). Doom and ruin are chances of at least one in the plan. Exact.")
/* /spellodds */
