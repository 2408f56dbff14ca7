/** A file of rule tables as grids or as text, with a switch between them. */

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Address, type ErrorView, viewRuleTables } from "../../generated/engine";
import { Button } from "../components/buttons";
import { SegmentedControl } from "../components/inputs";
import { JobStatus } from "../components/job-status";
import { ErrorMessage } from "../components/messages";
import { TextEditor } from "../components/text-editor";
import { useJob } from "../engine/use-job";
import { queues } from "../engine/worker-queue";
import { requestedSpan } from "../state/reveal";
import { appState, dispatch } from "../state/session";
import { focusRequest, RulesContext } from "./context";
import { Sections } from "./sections";
import "./rule-tables.css";

const MODES = [
  { value: "grids", label: "Grids" },
  { value: "text", label: "TOML" },
] as const;
const BASES = [
  { value: "over_plan", label: "Odds over the plan" },
  { value: "first_casting", label: "At the first casting" },
] as const;

const chanceBasis = signal<(typeof BASES)[number]["value"]>("over_plan");

/** Focuses the input at `address`, or the first one inside the element there. */
function focusAddress(root: HTMLElement | null, address: Address): void {
  const element = [...(root?.querySelectorAll<HTMLElement>("[data-address]") ?? [])].findLast(
    ({ dataset }) => dataset.address === address,
  );
  const control = element?.querySelector<HTMLElement>("input, textarea, select") ?? element;
  control?.focus();
  if (control instanceof HTMLInputElement) control.select();
}

interface RuleTablesEditorProps {
  path: string;
  /** The scenario that supplies the keys and the plan. */
  scenarioPath: string;
  /** The scenario's errors. Those in other files are ignored. */
  errors: ErrorView[];
}

export function RuleTablesEditor({ path, scenarioPath, errors }: RuleTablesEditorProps): JSX.Element {
  const { files } = appState.value;
  const text = files[path] ?? "";
  const view = useMemo(() => viewRuleTables(text), [text]);
  const job = useJob(queues.auxiliary, "checkRuleTables", [{ files, path: scenarioPath }], { subject: scenarioPath });
  const slips = job.value?.slips ?? [];
  const root = useRef<HTMLDivElement>(null);
  // Invalid TOML is shown as text until the user switches, so that the editor never vanishes mid-word.
  const [showsText, setShowsText] = useState(false);
  useLayoutEffect(() => {
    if (!view) setShowsText(true);
  }, [view]);

  const span = requestedSpan.value;
  useLayoutEffect(() => {
    if (span?.path !== path || showsText) return;
    const slip = slips.find(({ error }) => error.span?.from === span.from);
    if (!slip?.owner) return setShowsText(true);
    requestedSpan.value = undefined;
    focusAddress(root.current, slip.owner);
    if (slip.cell) focusAddress(root.current, slip.cell);
  }, [span]);

  const selectFocus = focusRequest.value;
  useLayoutEffect(() => {
    const address = view && selectFocus?.(view);
    focusRequest.value = undefined;
    if (address) focusAddress(root.current, address);
  }, [selectFocus]);

  const chances = new Map(job.value?.chances.map((chance) => [chance.address, chance[chanceBasis.value]]));
  const convertToScript = (): void => {
    dispatch({ type: "convert_to_script", path: scenarioPath }, "", { failurePrefix: "Mend the tables first" });
  };
  return (
    <div class={job.state === "done" ? "file rules" : "file rules pending"} ref={root}>
      <div class="bar">
        <SegmentedControl
          label="Show the tables as"
          value={showsText ? "text" : "grids"}
          options={MODES}
          onChange={(mode) => setShowsText(mode === "text" || !view)}
        />
        {!showsText && (
          <SegmentedControl
            label="Chances over"
            value={chanceBasis.value}
            options={BASES}
            onChange={(basis) => {
              chanceBasis.value = basis;
            }}
          />
        )}
        <Button variant="link" onClick={convertToScript}>
          Copy as a script
        </Button>
      </div>
      {view && !showsText ? (
        <RulesContext.Provider value={{ path, view, slips, chances }}>
          {slips
            .filter(({ owner }) => owner === null)
            .map(({ error }, index) => (
              <div key={index} class="editor-error">
                <ErrorMessage error={error} />
                <Button
                  variant="link"
                  onClick={() => {
                    requestedSpan.value = error.span ?? undefined;
                  }}
                >
                  Go to line {error.span?.line}
                </Button>
              </div>
            ))}
          <Sections />
          <p class="hint">A row’s chance is that a casting comes to it at least once. {job.value?.notes.join(" ")}</p>
        </RulesContext.Provider>
      ) : (
        <TextEditor path={path} errors={slips.length ? slips.map(({ error }) => error) : errors} />
      )}
      <JobStatus job={job} label="Working out the rows" />
    </div>
  );
}
