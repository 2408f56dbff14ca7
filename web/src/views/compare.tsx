import type { JSX } from "preact";
import { Button, IconButton } from "../components/buttons";
import { ActionSelect, excludeSelected, listFileOptions } from "../components/file-picker";
import { FormFields, useForm } from "../components/form";
import { Group } from "../components/inputs";
import { JobStatus } from "../components/job-status";
import { ErrorMessage, matchControlError } from "../components/messages";
import { QuestionButton } from "../components/question-dialog";
import { ResultFooter } from "../components/result-footer";
import { AnswerBlocks, Charts, LinkedError, Notices, Results } from "../components/results";
import { RulingsButton } from "../components/rulings";
import { SplitLayout } from "../components/split-layout";
import { useStagedAnswer } from "../engine/use-answer";
import { appState, dispatch, getFileSummary, getFileTitle, snapshot, updateSettings } from "../state/session";

function editScenario(path: string): void {
  dispatch({ type: "show_scenario", path, view: "spell" });
}

function ComparedScenario({ path }: { path: string }): JSX.Element {
  const { files } = appState.value.compare;
  const title = getFileTitle(path);
  const planOverride = snapshot.value.plan_overrides.find((override) => override.path === path);
  const removeScenario = (): void => updateSettings("compare", { files: files.filter((other) => other !== path) });
  return (
    <li>
      <div class="bar">
        <b>{title}</b>
        <Button variant="link" label={`Edit ${title}`} onClick={() => editScenario(path)}>
          Edit
        </Button>
        <RulingsButton path={path} label={`Rulings of ${title}`} />
        <IconButton icon="remove" label={`Leave out ${title}`} disabled={files.length === 1} onClick={removeScenario} />
      </div>
      {/* The description may state the plan that has been replaced. */}
      <p class="hint">{planOverride?.message ?? getFileSummary(path)?.description}</p>
    </li>
  );
}

function ComparedQuestions(): JSX.Element {
  const { files, measures } = appState.value.compare;
  const { form } = useForm(files[0] ?? "", { kind: "scenario" });
  const setMeasures = (measures: string[]): void => updateSettings("compare", { measures });
  return (
    <Group title="Your questions" control="measure">
      <ul class="compared-questions">
        {measures.map((measure, index) => (
          <li key={measure} class="bar">
            <code>{measure}</code>
            <IconButton
              icon="remove"
              label={`Remove ${measure}`}
              onClick={() => setMeasures(measures.toSpliced(index, 1))}
            />
          </li>
        ))}
      </ul>
      <QuestionButton
        paths={files}
        choices={form?.choices}
        onAdd={(measure) => setMeasures([...new Set([...measures, measure])])}
      />
    </Group>
  );
}

export function CompareView(): JSX.Element {
  const { compare } = appState.value;
  const { preview, full, latest } = useStagedAnswer(
    (is_preview) => ({ type: "compare", settings: compare, is_preview }),
    "",
  );
  const planForm = useForm("plan", { kind: "shared_plan" }, { plan: compare.plan });
  const planErrors = [matchControlError(preview.error, "set") ?? []].flat();
  const isUnselected = excludeSelected(compare.files);
  const settings = (
    <>
      <div data-control="set">
        <FormFields
          fileForm={{ ...planForm, errors: planErrors }}
          createAction={(edits) => ({ type: "edit_shared_plan", edits })}
        />
      </div>
      <Group title="Scenarios">
        <ul class="compared">
          {compare.files.map((path) => (
            <ComparedScenario key={path} path={path} />
          ))}
        </ul>
        <ActionSelect
          label="Add a scenario"
          options={listFileOptions((file) => file.role === "scenario" && isUnselected(file))}
        />
      </Group>
      <ComparedQuestions />
    </>
  );
  const blocks = latest.value?.blocks ?? [];
  const overriddenTitles = snapshot.value.plan_overrides.map(({ path }) => getFileTitle(path));
  const verdictEnd = Math.max(
    0,
    blocks.findIndex(({ kind }) => kind === "table"),
  );
  const scorecardIndex = blocks.findIndex((block) => block.kind === "table" && block.content.title === "Scorecard");
  const scorecardEnd = Math.max(verdictEnd, scorecardIndex + 1);
  return (
    <SplitLayout settings={settings} answer={latest} backgroundJob={full}>
      <Results answer={latest}>
        {latest.value?.omitted_scenarios.map(({ path, error }) => (
          <div key={path} class="notice warning">
            <b>{getFileTitle(path)} is left out</b>
            <ErrorMessage error={error} />
            <Button variant="link" onClick={() => editScenario(path)}>
              Mend {getFileTitle(path)}
            </Button>
          </div>
        ))}
        <div class="comparison-verdict">
          <AnswerBlocks answer={latest} blocks={blocks.slice(0, verdictEnd)} />
        </div>
        <AnswerBlocks answer={latest} blocks={blocks.slice(verdictEnd, scorecardEnd)} />
        {overriddenTitles.length > 0 && (
          <p class="notice">
            The plan for all replaces the plan of {new Intl.ListFormat("en-GB").format(overriddenTitles)}.{" "}
            <Button variant="link" onClick={() => updateSettings("compare", { plan: "" })}>
              Use their own plans
            </Button>
          </p>
        )}
        <Notices answer={latest} />
        <Charts answer={latest} />
        <AnswerBlocks answer={latest} blocks={blocks.slice(scorecardEnd)} />
      </Results>
      <div class="background-status">
        <JobStatus job={full} label="Simulating, and finding best play" />
      </div>
      {full.error && <LinkedError error={full.error} />}
      <ResultFooter answer={latest} />
    </SplitLayout>
  );
}
