import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Dialog } from "../components/dialog";
import { SelectField, SubmitForm, TextField } from "../components/inputs";
import { catalogue, dispatch } from "../state/session";

const STARTER = { value: "", label: "A short example", help: "A roll, a mishap table and a counter, to write over." };
const BLANK = { value: ":blank", label: "Empty tables", help: "A roll of a d20, and one row to fill in." };
const SCRIPT = { value: ":script", label: "A script", help: "A commented program, for rules that tables cannot say." };

export function NewSystemDialog({ onClose }: { onClose(): void }): JSX.Element {
  const [name, setName] = useState("");
  const [selected, setSelected] = useState(STARTER.value);
  const startingPoints = catalogue.value.starting_points.map((point) => ({ ...point, group: "Starting points" }));
  const options = [STARTER, BLANK, SCRIPT, ...startingPoints];
  const createSystem = (): void => {
    const source = selected === STARTER.value ? "starter" : selected === BLANK.value ? "blank" : { example: selected };
    if (
      dispatch(
        selected === SCRIPT.value ? { type: "create_script", name } : { type: "create_rule_tables", name, source },
      )
    )
      onClose();
  };
  return (
    <Dialog isNarrow title="A new system" onClose={onClose}>
      <SubmitForm label="Create" disabled={!name.trim()} onSubmit={createSystem}>
        <TextField autofocus label="What is it called?" value={name} onChange={setName} />
        <SelectField label="Start from" value={selected} options={options} onChange={setSelected} />
        <p class="hint">{options.find(({ value }) => value === selected)?.help}</p>
      </SubmitForm>
    </Dialog>
  );
}
