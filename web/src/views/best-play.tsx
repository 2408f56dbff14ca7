import type { JSX } from "preact";
import { Button } from "../components/buttons";
import { useForm } from "../components/form";
import { Group, SegmentedControl, SelectField, TextField } from "../components/inputs";
import { matchControlError } from "../components/messages";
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
import { useAnswer } from "../engine/use-answer";
import { appState, catalogue, dispatch, updateSettings } from "../state/session";

const DIRECTIONS = [
  { value: "most", label: "As much as can be" },
  { value: "least", label: "As little" },
];
const NO_RISK = { value: "none", label: "Nothing" };

export function BestPlayView(): JSX.Element {
  const { scenario: path, best } = appState.value;
  const fileForm = useForm(path, { kind: "scenario" });
  const measures = fileForm.form?.choices.measures.filter((measure) => measure.supports_best_play) ?? [];
  const findMeasure = (measure: string): string =>
    [NO_RISK, ...measures].find(({ value }) => value === measure)?.value ?? "";
  const goal = findMeasure(best.goal);
  const risk = findMeasure(best.risk);
  // A limit is in the unit of its risk, so it is dropped with a risk that this scenario lacks.
  const applicable = { goal, risk, least: best.least && goal !== "", at_most: risk === best.risk ? best.at_most : "" };
  const answer = useAnswer(fileForm.form && { type: "best", path, settings: applicable }, { subject: path });
  const [introduction, body] = splitIntroduction(answer, 2);
  const vertexCount =
    answer.value?.charts.flatMap(({ regions }) => regions.filter((region) => region.risk_limit)).length ?? 0;
  const setRiskLimit = (at_most: string): void => updateSettings("best", { risk, at_most });
  const suggestionButton = <SuggestionButton answer={answer} fileForm={fileForm} />;
  const settings = (
    <>
      <ScenarioPicker fileForm={fileForm} />
      <Group title="The player">
        <SelectField
          label="Plays for"
          control="most least"
          value={goal}
          options={[{ value: "", label: "Spells landed" }, ...measures]}
          onChange={(goal) => updateSettings("best", { goal })}
        />
        {goal && (
          <SegmentedControl
            label="Aim"
            value={applicable.least ? "least" : "most"}
            options={DIRECTIONS}
            onChange={(direction) => updateSettings("best", { least: direction === "least" })}
          />
        )}
        <SelectField
          label="Fears"
          control="risk"
          value={risk}
          options={[{ value: "", label: "The system’s worst" }, NO_RISK, ...measures]}
          onChange={(risk) => updateSettings("best", { risk, at_most: "" })}
        />
        <TextField
          label="Will risk at most"
          control="at_most"
          value={applicable.at_most}
          placeholder="what the plan risks"
          help="Or pick a point on the chart."
          error={matchControlError(answer.error, "at_most")}
          onChange={setRiskLimit}
        />
      </Group>
      <ScenarioEditor fileForm={fileForm} />
    </>
  );
  return (
    <SplitLayout settings={settings} answer={answer} action={suggestionButton}>
      <Results answer={answer} fileForm={fileForm}>
        <Recommendation answer={answer} blocks={introduction}>
          {suggestionButton}
        </Recommendation>
        {answer.value && risk === "" && vertexCount < 2 && (
          <p class="notice">
            There is nothing here for a player to weigh up. Give the plan more castings, or{" "}
            <Button
              variant="link"
              onClick={() => dispatch({ type: "select_example", path: catalogue.value.best_play_example })}
            >
              open an example that has hard choices
            </Button>
          </p>
        )}
        <Charts answer={answer} onSelectLimit={setRiskLimit} />
        <AnswerBlocks answer={answer} blocks={body} />
      </Results>
      <ResultFooter answer={answer} />
    </SplitLayout>
  );
}
