/** Selects, creates, duplicates and saves a scenario. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { createQueryInput } from "../engine/use-answer";
import { NewSystemDialog } from "../rule-tables/new-system-dialog";
import { catalogue, dispatch, getFileSummary } from "../state/session";
import { Button, IconButton } from "./buttons";
import { Dialog } from "./dialog";
import { FileEditor } from "./file-editor";
import { ActionSelect, getSelectedOption, listFileOptions } from "./file-picker";
import type { FileForm } from "./form";
import { type Option, SelectField, SubmitForm, TextField } from "./inputs";
import { downloadInputFiles } from "./result-footer";
import { RulingsButton } from "./rulings";

type NewItemKind = "spell" | "system";

function NewSpellDialog({ initialSystem, onClose }: { initialSystem?: string | null; onClose(): void }): JSX.Element {
  const { systems } = catalogue.value;
  const [name, setName] = useState("");
  const [system, setSystem] = useState(
    (systems.find(({ label }) => label === initialSystem) ?? systems[0])?.value ?? "",
  );
  const createSpell = (): void => {
    if (dispatch({ type: "create_scenario", name, system })) onClose();
  };
  return (
    <Dialog isNarrow title="A new spell" onClose={onClose}>
      <SubmitForm label="Create" disabled={!name.trim()} onSubmit={createSpell}>
        <TextField autofocus label="What is it called?" value={name} onChange={setName} />
        <SelectField label="Magic system" value={system} options={systems} onChange={setSystem} />
        <p class="hint">{systems.find(({ value }) => value === system)?.help}</p>
      </SubmitForm>
    </Dialog>
  );
}

interface PickerBarProps {
  label: string;
  kind: NewItemKind;
  path: string;
  options: Option[];
}

export function PickerBar({ label, kind, path, options }: PickerBarProps): JSX.Element {
  const [isCreating, setIsCreating] = useState(false);
  return (
    <div class="bar">
      <ActionSelect label={label} selected={getSelectedOption(path)} options={options} />
      <Button label={`New ${kind}`} control="starter" onClick={() => setIsCreating(true)}>
        New
      </Button>
      <IconButton icon="copy" label="Duplicate" onClick={() => dispatch({ type: "duplicate", path })} />
      <IconButton
        icon="save"
        label="Save"
        onClick={() => downloadInputFiles(createQueryInput({ type: "rules", path }))}
      />
      {isCreating && kind === "system" && <NewSystemDialog onClose={() => setIsCreating(false)} />}
      {isCreating && kind === "spell" && (
        <NewSpellDialog initialSystem={getFileSummary(path)?.system} onClose={() => setIsCreating(false)} />
      )}
    </div>
  );
}

/** The picker for the scenario that Spell, Balance and Best play share. */
export function ScenarioPicker({ fileForm: { path, form } }: { fileForm: FileForm }): JSX.Element {
  const file = getFileSummary(path);
  return (
    <div class="picker">
      <PickerBar
        label="Scenario"
        kind="spell"
        path={path}
        options={listFileOptions(({ role }) => role === "scenario")}
      />
      <p class="hint">
        {form && <b>{form.system_title}. </b>}
        {file?.example && file.description}{" "}
        {file?.script && (
          <Button variant="link" onClick={() => dispatch({ type: "show_scenario", path, view: "own" })}>
            Edit its rules
          </Button>
        )}
      </p>
    </div>
  );
}

export function ScenarioEditor({ fileForm }: { fileForm: FileForm }): JSX.Element {
  return (
    <FileEditor fileForm={fileForm}>
      <RulingsButton path={fileForm.path} />
    </FileEditor>
  );
}
