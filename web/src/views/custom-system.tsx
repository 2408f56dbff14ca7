import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { isRuleTables } from "../../generated/engine";
import { Button } from "../components/buttons";
import { listFileOptions } from "../components/file-picker";
import { useForm } from "../components/form";
import { SegmentedControl } from "../components/inputs";
import { QuickFixButton } from "../components/messages";
import { OddsResults, useOdds } from "../components/odds-results";
import { PickerBar, ScenarioEditor } from "../components/scenario-picker";
import { SplitLayout } from "../components/split-layout";
import { TextEditor } from "../components/text-editor";
import { RuleTablesEditor } from "../rule-tables/editor";
import { requestedField, requestedSpan } from "../state/reveal";
import { appState, dispatch, getFileSummary } from "../state/session";

export function CustomSystemView(): JSX.Element {
  const path = appState.value.custom_scenario;
  const [tab, setTab] = useState("rules");
  const odds = useOdds(path);
  const fileForm = useForm(path, { kind: "scenario" });
  const systemPath = getFileSummary(path)?.script;
  const hasTables = isRuleTables(systemPath ?? "");
  const tabs = [
    { value: "rules", label: hasTables ? "Tables" : "Script" },
    { value: "keys", label: "Its keys and plan" },
  ];
  const requestedPath = requestedSpan.value?.path ?? requestedField.value?.path;
  useLayoutEffect(() => {
    if (requestedPath === path) setTab("keys");
    else if (requestedPath && requestedPath === systemPath) setTab("rules");
  }, [requestedPath]);
  // An error that occurs only on some rolls is found by the odds query, not by the form.
  const errors = fileForm.errors.length ? fileForm.errors : [odds.preview.error ?? odds.full.error ?? []].flat();
  const unreachedLines = odds.preview.state === "done" ? odds.preview.value?.unreached_lines : undefined;
  const settings = (
    <>
      <div class="picker">
        <PickerBar
          label="System"
          kind="system"
          path={path}
          options={listFileOptions((file) => file.role === "scenario" && file.script !== null)}
        />
        <p class="hint">
          {hasTables
            ? "Fill in the tables as the rule book prints them."
            : "Write one casting as the rule book tells it."}{" "}
          The odds follow as you type.
        </p>
      </div>
      <div class="bar">
        <SegmentedControl label="Part to edit" value={tab} options={tabs} onChange={setTab} />
        <Button variant="link" onClick={() => dispatch({ type: "show_scenario", path, view: "balance" })}>
          Balance it
        </Button>
      </div>
      {!systemPath || tab === "keys" ? (
        <ScenarioEditor fileForm={fileForm} />
      ) : hasTables ? (
        <RuleTablesEditor key={systemPath} path={systemPath} scenarioPath={path} errors={errors} />
      ) : (
        <TextEditor path={systemPath} errors={errors} unreachedLines={unreachedLines} />
      )}
    </>
  );
  return (
    <SplitLayout isWide settings={settings} answer={odds.latest} backgroundJob={odds.full}>
      {tab === "rules" &&
        fileForm.form?.overridden_defaults.map(({ message, fix }) => (
          <p key={message} class="notice">
            {message} <QuickFixButton fix={fix} />
          </p>
        ))}
      <OddsResults odds={odds} fileForm={fileForm} />
    </SplitLayout>
  );
}
