/** The parts of an answer, and the frame that marks them as stale. */

import type { ComponentChildren, JSX } from "preact";
import type { Block, ErrorView, ExportItem, TomlEdit } from "../../generated/engine";
import type { Answer } from "../engine/use-answer";
import { isHealthy } from "../engine/use-job";
import { requestedField, revealSpan } from "../state/reveal";
import { appState, dispatch } from "../state/session";
import { toast } from "../state/toast";
import { Blocks, collectTables } from "./blocks";
import { Button } from "./buttons";
import { Chart } from "./chart";
import { pendingExport } from "./export-dialog";
import { type FileForm, findErrorField, getAllFields } from "./form";
import { JobStatus } from "./job-status";
import { Advice, ControlButton, ErrorMessage, Notice } from "./messages";

export function openExportDialog({ input, queue }: Answer, item: ExportItem): void {
  if (input) pendingExport.value = { input, queue, item };
}

/** An error, with a button that leads to its field, its line or its control. */
export function LinkedError({ error, fileForm }: { error: ErrorView; fileForm?: FileForm }): JSX.Element {
  const field = fileForm && [error, ...error.causes].map((cause) => findErrorField(fileForm, cause)).find(Boolean);
  const { span } = error;
  const revealField = (): void => {
    requestedField.value = fileForm && field && { path: fileForm.path, address: field.address };
  };
  return (
    <>
      <ErrorMessage error={error} showsLocation={!field} />
      {field && (
        <Button variant="link" onClick={revealField}>
          Go to {field.label}
        </Button>
      )}
      {!field && span && span.path in appState.value.files && (
        <Button variant="link" onClick={() => revealSpan(span)}>
          Go to the line
        </Button>
      )}
      {!field && error.control !== error.advice?.control && <ControlButton control={error.control} />}
    </>
  );
}

interface ResultsProps {
  answer: Answer;
  /** The form of the query's file. Its errors are preferred, since it reports all of them and knows their fields. */
  fileForm?: FileForm;
  children: ComponentChildren;
}

/** Keeps the last successful answer, and marks it as stale unless it answers the current query. */
export function Results({ answer, fileForm, children }: ResultsProps): JSX.Element {
  const errors = fileForm?.errors.length ? fileForm.errors : [answer.error ?? []].flat();
  return (
    <div class="results" data-state={answer.state} aria-busy={answer.state === "running"}>
      <div class="alerts">
        <JobStatus job={answer} />
        {!isHealthy(answer) && (errors.length > 0 || answer.value) && (
          <div class="out-of-date" role="alert">
            <b>{answer.value ? "Out of date" : "No answer yet"}</b>
            {errors.map((error, index) => (
              <LinkedError key={index} error={error} fileForm={fileForm} />
            ))}
          </div>
        )}
      </div>
      <div class={answer.state === "done" ? undefined : "stale"}>{children}</div>
    </div>
  );
}

export function Notices({ answer }: { answer: Answer }): JSX.Element {
  const advice = answer.value?.shortfall_advice;
  return (
    <>
      {answer.value?.notices.map((notice) => (
        <Notice key={notice.message} notice={notice} />
      ))}
      {advice && (
        <p class="notice">
          <Advice advice={advice} />
        </p>
      )}
    </>
  );
}

export function Charts({
  answer,
  onSelectLimit,
}: {
  answer: Answer;
  onSelectLimit?(limit: string): void;
}): JSX.Element {
  return (
    <>
      {answer.value?.charts.map((chart) => (
        <figure key={chart.name}>
          <Chart chart={chart} onSelectLimit={onSelectLimit} />
          <Button
            variant="link"
            label={`Download chart: ${chart.title}`}
            onClick={() => openExportDialog(answer, { kind: "chart", name: chart.name })}
          >
            Download chart
          </Button>
        </figure>
      ))}
    </>
  );
}

/** Shows `blocks`, which defaults to all those of `answer`, with an export button on each table. */
export function AnswerBlocks({
  answer,
  blocks = answer.value?.blocks ?? [],
}: {
  answer: Answer;
  blocks?: Block[];
}): JSX.Element {
  const tables = collectTables(answer.value?.blocks ?? []);
  return (
    <Blocks
      blocks={blocks}
      onExport={(table) => openExportDialog(answer, { kind: "table", index: tables.indexOf(table) })}
    />
  );
}

/** Splits an answer after its heading and at most `paragraphCount` paragraphs, which are shown above its charts. */
export function splitIntroduction(answer: Answer, paragraphCount = 1): [Block[], Block[]] {
  const blocks = answer.value?.blocks ?? [];
  const start = blocks[0]?.kind === "heading" ? 1 : 0;
  let end = start;
  while (end < start + paragraphCount && blocks[end]?.kind === "paragraph") end++;
  return [blocks.slice(0, end), blocks.slice(end)];
}

/** The opening sentences of a search's answer, with the button that applies it, and its notices. */
export function Recommendation(props: { answer: Answer; blocks: Block[]; children: ComponentChildren }): JSX.Element {
  return (
    <>
      <div class="verdict">
        <AnswerBlocks answer={props.answer} blocks={props.blocks} />
        {props.children}
      </div>
      <Notices answer={props.answer} />
    </>
  );
}

/** Writes the values that an answer recommends to the scenario. Its Undo restores only those fields. */
export function SuggestionButton({
  answer,
  fileForm: { path, form },
}: {
  answer: Answer;
  fileForm: FileForm;
}): JSX.Element | null {
  const suggestion = answer.value?.suggestion;
  if (!suggestion) return null;
  const applySuggestion = (): void => {
    const edits: TomlEdit[] = [];
    const inverseEdits: TomlEdit[] = [];
    for (const [address, input] of suggestion.values) {
      const field = getAllFields(form).find((field) => field.address === address);
      if (!field) continue;
      edits.push({ target: field.target, operation: { set_input: input } });
      inverseEdits.push({ target: field.target, operation: field.restore });
    }
    if (!dispatch({ type: "edit_file", path, edits })) return;
    const button = { label: "Undo", onClick: () => dispatch({ type: "edit_file", path, edits: inverseEdits }) };
    toast.value = { text: suggestion.confirmation, button };
  };
  return (
    <Button variant="primary" disabled={answer.state !== "done"} onClick={applySuggestion}>
      {suggestion.label}
    </Button>
  );
}
