/** The results of one scenario: its scorecard, a distribution, its tables, and a replayed trial. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Query, Reading, ScorecardTile } from "../../generated/engine";
import { type Answer, createQueryInput, type StagedAnswer, useAnswer, useStagedAnswer } from "../engine/use-answer";
import { isHealthy } from "../engine/use-job";
import { queues } from "../engine/worker-queue";
import { appState, dispatch, updateSettings } from "../state/session";
import { Blocks } from "./blocks";
import { Button, IconButton } from "./buttons";
import { pendingExport } from "./export-dialog";
import type { FileForm } from "./form";
import { type Option, SegmentedControl, Select } from "./inputs";
import { JobStatus } from "./job-status";
import { QuestionButton } from "./question-dialog";
import { ResultFooter } from "./result-footer";
import { AnswerBlocks, Charts, LinkedError, Notices, Results, splitIntroduction } from "./results";

export const READINGS: Option<Reading>[] = [
  { value: "exactly", label: "Exactly" },
  { value: "at_least", label: "At least" },
  { value: "at_most", label: "At most" },
];

export function useOdds(path: string): StagedAnswer {
  return useStagedAnswer((is_preview) => ({ type: "odds", path, is_preview }), path);
}

function LiveFigureButton({ path, measure, label }: { path: string; measure: string; label: string }): JSX.Element {
  const openDialog = (): void => {
    const input = createQueryInput({ type: "figure", path, measure });
    pendingExport.value = { input, queue: queues.auxiliary, item: { kind: "report" } };
  };
  return <IconButton icon="copy" label={`Copy ${label} as a live region`} onClick={openDialog} />;
}

function Questions({ fileForm: { path, form }, answer }: { fileForm: FileForm; answer: Answer }): JSX.Element {
  return (
    <section class="questions" aria-label="Your questions">
      {form?.choices.questions.map(({ name, label, description, removal }) => (
        <div key={name} class="bar">
          <b>{answer.value?.question_values[name]}</b>
          <p>
            <span class="name">{label}</span> {description}
          </p>
          <LiveFigureButton path={path} measure={name} label={label} />
          <IconButton
            icon="remove"
            label={`Remove ${label}`}
            onClick={() => dispatch({ type: "edit_file", path, edits: [removal] })}
          />
        </div>
      ))}
      <QuestionButton isStored paths={[path]} choices={form?.choices} />
    </section>
  );
}

function Scorecard({ path, tiles }: { path: string; tiles: ScorecardTile[] }): JSX.Element {
  return (
    <ul class="tiles" aria-label="Scorecard">
      {tiles.map((tile) => (
        <li key={tile.label} aria-label={tile.label}>
          <span class="name">{tile.label}</span>
          <b>{tile.value}</b>
          <LiveFigureButton path={path} measure={tile.measure} label={tile.label} />
          {tile.fraction !== null && (
            <span class="meter">
              <span style={{ width: `${tile.fraction * 100}%` }} />
            </span>
          )}
          <span>{tile.basis}</span>
          <span class="simulated">{tile.simulated}</span>
          <span class="description">{tile.description}</span>
        </li>
      ))}
    </ul>
  );
}

/** Returns `tally` if the scenario has it. */
function findTally({ form }: FileForm, tally: string): string | undefined {
  return form?.choices.tallies.find(({ value }) => value === tally)?.value;
}

function Distribution({ fileForm, preview }: { fileForm: FileForm; preview: Answer }): JSX.Element {
  const { reading, tally: selectedTally } = appState.value.detail;
  const { path, form } = fileForm;
  const tally = findTally(fileForm, selectedTally) ?? form?.choices.main_cost;
  // It reuses the cached response of `preview`, so it is requested only while that is available.
  const query: Query | undefined =
    tally && isHealthy(preview) ? { type: "distribution", path, tally, reading } : undefined;
  const answer = useAnswer(query, { subject: path });
  return (
    <section class="distribution" aria-label="Distribution" data-state={answer.state}>
      <div class="bar">
        <Select
          label="Tally to chart"
          value={tally ?? ""}
          options={form?.choices.tallies ?? []}
          onChange={(tally) => updateSettings("detail", { tally })}
        />
        <SegmentedControl
          label="Reading"
          value={reading}
          options={READINGS}
          onChange={(reading) => updateSettings("detail", { reading })}
        />
      </div>
      {preview.state === "done" && <JobStatus job={answer} />}
      <div class={answer.state === "done" || preview.state !== "done" ? undefined : "stale"}>
        <Charts answer={answer} />
        <details open={answer.value?.charts.length === 0 || undefined}>
          <summary>As a table</summary>
          <AnswerBlocks answer={answer} />
        </details>
      </div>
    </section>
  );
}

function Replay({ fileForm }: { fileForm: FileForm }): JSX.Element {
  const { replay: trial_index, until: selectedTally } = appState.value.detail;
  const { path, form } = fileForm;
  const until = findTally(fileForm, selectedTally) ?? "";
  const answer = useAnswer({ type: "replay", path, until, trial_index }, { queue: queues.auxiliary, subject: path });
  const tallyOptions = form?.choices.tallies.map(({ value, label }) => ({ value, label, group: "A trial with" })) ?? [];
  return (
    <>
      <div class="bar">
        <Select
          label="Trial to replay"
          value={until}
          options={[{ value: "", label: "Any trial" }, ...tallyOptions]}
          onChange={(until) => updateSettings("detail", { until })}
        />
        <Button
          disabled={answer.state !== "done"}
          onClick={() => updateSettings("detail", { replay: trial_index + 1 })}
        >
          Roll again
        </Button>
      </div>
      <Results answer={answer} fileForm={fileForm}>
        <Blocks blocks={answer.value?.blocks ?? []} />
      </Results>
    </>
  );
}

export function OddsResults({
  odds: { preview, full, latest },
  fileForm,
}: {
  odds: StagedAnswer;
  fileForm: FileForm;
}): JSX.Element {
  const [showsReplay, setShowsReplay] = useState(false);
  const [introduction, body] = splitIntroduction(latest);
  return (
    <>
      <Results answer={latest} fileForm={fileForm}>
        {/* The preview's introduction stays, so that nothing moves when the simulation finishes. */}
        <AnswerBlocks answer={latest} blocks={splitIntroduction(preview)[0]} />
        <Notices answer={latest} />
        <Scorecard path={fileForm.path} tiles={latest.value?.tiles ?? []} />
        <Questions fileForm={fileForm} answer={latest} />
        {preview.value && <Distribution fileForm={fileForm} preview={preview} />}
        <AnswerBlocks answer={latest} blocks={body} />
        {latest === full && (
          <p class="footnote">{introduction.map((block) => block.kind === "paragraph" && block.content)}</p>
        )}
      </Results>
      <div class="background-status">
        <JobStatus job={full} label="Simulating" />
      </div>
      {full.error && <LinkedError error={full.error} fileForm={fileForm} />}
      <details class="replay" onToggle={(event) => setShowsReplay(event.currentTarget.open)}>
        <summary>Watch one trial</summary>
        {showsReplay && <Replay fileForm={fileForm} />}
      </details>
      <ResultFooter answer={latest} />
    </>
  );
}
