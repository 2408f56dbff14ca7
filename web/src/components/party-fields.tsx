/** The party of a scenario, as a list of named cards. */

import type { JSX } from "preact";
import type { FileSummary, MemberSource } from "../../generated/engine";
import { appState, catalogue, dispatch, snapshot } from "../state/session";
import { Button } from "./buttons";
import { CasterCard } from "./caster-card";
import { ActionSelect, createActionOption, excludeSelected } from "./file-picker";
import { useForm } from "./form";
import { Group, type Option } from "./inputs";

const INITIAL_MEMBER_COUNT = 2;

function MemberPicker({ scenario, members }: { scenario: string; members: string[] }): JSX.Element {
  const { form } = useForm(scenario, { kind: "base" });
  const createOption = (source: MemberSource, label: string, group?: string): Option =>
    createActionOption({ type: "add_member", scenario, source }, label, group);
  const listCasters = (files: FileSummary[], paths: string[] = []): FileSummary[] =>
    files.filter(({ path }) => paths.includes(path)).filter(excludeSelected(members));
  const userCasters = listCasters(snapshot.value.files, form?.user_casters).filter(({ example }) => !example);
  const exampleCasters = listCasters(catalogue.value.examples, form?.example_casters);
  const options = [
    createOption("blank", "A new caster"),
    ...userCasters.map(({ path, title }) => createOption({ file: path }, title, "Yours")),
    ...exampleCasters.map(({ path, title }) => createOption({ example: path }, title, "Examples")),
  ];
  return <ActionSelect label="Add a member" options={options} />;
}

export function PartyFields({ scenario }: { scenario: string }): JSX.Element {
  const members = appState.value.parties[scenario] ?? [];
  const createParty = (): void => {
    for (let count = 0; count < INITIAL_MEMBER_COUNT; count++)
      dispatch({ type: "add_member", scenario, source: "blank" }, "party");
  };
  return (
    <Group title="Several casters" control="caster party">
      <p class="hint">
        Each member plays the plan alone, with their own dice, and the figures are for anybody in the party. A member is
        the caster above, but for what their card says.
      </p>
      {members.map((path) => (
        <CasterCard
          key={path}
          path={path}
          base={scenario}
          removeLabel="Leave out of the party"
          onRemove={() => dispatch({ type: "remove_member", scenario, path })}
        />
      ))}
      {members.length > 0 ? (
        <MemberPicker scenario={scenario} members={members} />
      ) : (
        <Button variant="link" onClick={createParty}>
          + Play it as a party
        </Button>
      )}
    </Group>
  );
}
