import type { JSX } from "preact";
import { useForm } from "../components/form";
import { OddsResults, useOdds } from "../components/odds-results";
import { PartyFields } from "../components/party-fields";
import { ScenarioEditor, ScenarioPicker } from "../components/scenario-picker";
import { SplitLayout } from "../components/split-layout";
import { appState } from "../state/session";

export function SpellView(): JSX.Element {
  const path = appState.value.scenario;
  const odds = useOdds(path);
  const fileForm = useForm(path, { kind: "scenario" });
  const settings = (
    <>
      <ScenarioPicker fileForm={fileForm} />
      <ScenarioEditor fileForm={fileForm} />
      <PartyFields scenario={path} />
    </>
  );
  return (
    <SplitLayout settings={settings} answer={odds.latest} backgroundJob={odds.full}>
      <OddsResults odds={odds} fileForm={fileForm} />
    </SplitLayout>
  );
}
