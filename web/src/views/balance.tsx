import type { JSX } from "preact";
import type { AxisInput, BalanceJob, BalanceSettings, LimitInput, QueryChoices } from "../../generated/engine";
import { Button } from "../components/buttons";
import { useForm } from "../components/form";
import { Group, type Option, SegmentedControl, SelectField, TextField } from "../components/inputs";
import { matchControlError } from "../components/messages";
import { PartyFields } from "../components/party-fields";
import { QuestionButton } from "../components/question-dialog";
import { ResultFooter } from "../components/result-footer";
import {
  AnswerBlocks,
  Charts,
  Recommendation,
  Results,
  SuggestionButton,
  splitIntroduction,
} from "../components/results";
import { ScenarioEditor, ScenarioPicker } from "../components/scenario-picker";
import { SplitLayout } from "../components/split-layout";
import { type Answer, useAnswer } from "../engine/use-answer";
import { useJob } from "../engine/use-job";
import { queues } from "../engine/worker-queue";
import { appState, updateSettings } from "../state/session";

const JOBS: Option<BalanceJob>[] = [
  { value: "tune", label: "Meet a target" },
  { value: "sweep", label: "Curve or grid" },
  { value: "levers", label: "Levers" },
];
const MEASURE_LABELS: Record<BalanceJob, string> = { tune: "So that", sweep: "Show", levers: "Rank by" };
const BOUNDS = [
  { value: "upper", label: "No more than" },
  { value: "lower", label: "No less than" },
];

/** Returns the user's settings where they apply to this scenario, and otherwise the engine's `defaults`. */
function mergeDefaults(
  settings: BalanceSettings,
  defaults: BalanceSettings,
  { variables, measures }: QueryChoices,
): BalanceSettings {
  const axes = settings.axes.filter(({ key }) => variables.some(({ value }) => value === key));
  const isOffered = (measure: string): boolean => measures.some(({ value }) => value === measure);
  return {
    job: settings.job,
    axes: axes.length ? axes : defaults.axes,
    measure: isOffered(settings.measure) ? settings.measure : defaults.measure,
    target: settings.measure === "" || isOffered(settings.measure) ? settings.target : "",
    limits: settings.limits.filter(({ measure }) => isOffered(measure)),
  };
}

interface FieldsProps {
  settings: BalanceSettings;
  choices: QueryChoices;
  answer: Answer;
}

function AxisFields({ settings: { axes }, choices: { variables }, answer }: FieldsProps): JSX.Element {
  const replaceAxis = (index: number, ...replacement: AxisInput[]): void =>
    updateSettings("balance", { axes: axes.toSpliced(index, 1, ...replacement) });
  const listUnusedVariables = (exceptIndex: number) =>
    variables.filter(({ value }) => axes.every(({ key }, index) => key !== value || index === exceptIndex));
  const [nextVariable] = listUnusedVariables(-1);
  return (
    <>
      {axes.map(({ key, values }, index) => (
        <div key={index}>
          <SelectField
            label={index ? "And change" : "Change"}
            control="vary"
            value={key}
            options={listUnusedVariables(index)}
            onChange={(key) => replaceAxis(index, { key, values: "" })}
          />
          <TextField
            label={index ? "Over these values" : "Over"}
            value={values}
            placeholder={variables.find(({ value }) => value === key)?.default_values}
            help={index ? undefined : "A range such as 10..25, or values with commas between."}
            error={matchControlError(answer.error, "vary", key)}
            onChange={(values) => replaceAxis(index, { key, values })}
          />
        </div>
      ))}
      {(axes.length > 1 || nextVariable) && (
        <Button
          variant="link"
          onClick={() =>
            axes.length > 1 || !nextVariable ? replaceAxis(1) : replaceAxis(1, { key: nextVariable.value, values: "" })
          }
        >
          {axes.length > 1 ? "Change only one" : "+ Change a second key"}
        </Button>
      )}
    </>
  );
}

function LimitFields({
  settings: { limits, measure: targetMeasure },
  choices: { measures },
  answer,
}: FieldsProps): JSX.Element {
  const replaceLimit = (index: number, ...replacement: LimitInput[]): void =>
    updateSettings("balance", { limits: limits.toSpliced(index, 1, ...replacement) });
  // The engine fills in an empty amount with one that can be met.
  const createLimit = (measure: string): LimitInput => ({
    measure,
    lower: measures.some(({ value, is_benefit }) => value === measure && is_benefit),
    amount: "",
  });
  const usedMeasures = [targetMeasure, ...limits.map(({ measure }) => measure)];
  const usedGroups = measures.filter(({ value }) => usedMeasures.includes(value)).map(({ group }) => group);
  const nextMeasure = measures.find(({ group }) => !usedGroups.includes(group)) ?? measures[0];
  return (
    <>
      {limits.map((limit, index) => (
        <div key={index} class="limit">
          <SelectField
            label="While"
            value={limit.measure}
            options={measures}
            onChange={(measure) => replaceLimit(index, createLimit(measure))}
          />
          <SelectField
            label="Stays"
            value={limit.lower ? "lower" : "upper"}
            options={BOUNDS}
            onChange={(bound) => replaceLimit(index, { ...limit, lower: bound === "lower" })}
          />
          <TextField
            label="This limit"
            control="at_least at_most"
            value={limit.amount}
            placeholder={answer.value?.limit_amounts[index]}
            error={matchControlError(
              answer.error,
              limit.lower ? "at_least" : "at_most",
              `${limit.measure}=${limit.amount.trim()}`,
            )}
            onChange={(amount) => replaceLimit(index, { ...limit, amount })}
          />
          <Button variant="link" onClick={() => replaceLimit(index)}>
            Remove this limit
          </Button>
        </div>
      ))}
      {nextMeasure && (
        <Button variant="link" onClick={() => replaceLimit(limits.length, createLimit(nextMeasure.value))}>
          + Add a limit
        </Button>
      )}
    </>
  );
}

function QuestionFields(props: FieldsProps & { defaultTarget: string }): JSX.Element {
  const { settings, choices, answer, defaultTarget } = props;
  const { job, measure, target } = settings;
  return (
    <Group title="Question">
      <SegmentedControl
        label="Kind of question"
        value={job}
        options={JOBS}
        onChange={(job) => updateSettings("balance", { job })}
      />
      {job === "levers" ? (
        <p class="hint">Each key is moved one step either way, to find those that matter most.</p>
      ) : (
        <AxisFields {...props} />
      )}
      <SelectField
        label={MEASURE_LABELS[job]}
        control="measure"
        value={measure}
        options={choices.measures}
        onChange={(measure) => updateSettings("balance", { measure, target: "" })}
      />
      <QuestionButton
        isStored
        paths={[appState.value.scenario]}
        choices={choices}
        onAdd={(measure) => updateSettings("balance", { measure, target: "" })}
      />
      {job === "tune" && (
        <>
          <TextField
            label="Comes closest to"
            control="target"
            value={target}
            placeholder={defaultTarget}
            error={matchControlError(answer.error, "target")}
            onChange={(target) => updateSettings("balance", { measure, target })}
          />
          <LimitFields {...props} />
        </>
      )}
    </Group>
  );
}

export function BalanceView(): JSX.Element {
  const { scenario: path, files, balance } = appState.value;
  const fileForm = useForm(path, { kind: "scenario" });
  const choices = fileForm.form?.choices;
  const defaultsJob = useJob(queues.auxiliary, "resolveBalance", [{ files, path, settings: balance }], {
    subject: path,
  });
  const defaults = defaultsJob.value ?? { ...balance, axes: [], measure: "", target: "" };
  const answer = useAnswer({ type: "balance", path, settings: balance }, { subject: `${path} ${balance.job}` });
  const [introduction, body] = splitIntroduction(answer);
  const suggestionButton = <SuggestionButton answer={answer} fileForm={fileForm} />;
  const settings = (
    <>
      <ScenarioPicker fileForm={fileForm} />
      <div data-state={defaultsJob.state}>
        {choices && (
          <QuestionFields
            settings={mergeDefaults(balance, defaults, choices)}
            defaultTarget={defaults.target}
            choices={choices}
            answer={answer}
          />
        )}
      </div>
      <ScenarioEditor fileForm={fileForm} />
      <PartyFields scenario={path} />
    </>
  );
  return (
    <SplitLayout settings={settings} answer={answer} action={suggestionButton}>
      <Results answer={answer} fileForm={fileForm}>
        <Recommendation answer={answer} blocks={introduction}>
          {suggestionButton}
        </Recommendation>
        <Charts answer={answer} />
        <AnswerBlocks answer={answer} blocks={body} />
      </Results>
      <ResultFooter answer={answer} />
    </SplitLayout>
  );
}
