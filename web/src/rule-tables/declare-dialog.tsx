import type { JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import type { Address, NameKind } from "../../generated/engine";
import { Dialog } from "../components/dialog";
import { SelectField, SubmitForm, TextField } from "../components/inputs";
import { Sentence } from "../components/messages";
import { RulesContext, tryEdit } from "./context";

export const NAME_KINDS: Record<NameKind, { noun: string; help: string }> = {
  key: { noun: "key", help: "A number that differs between spells or casters, such as a level or a bonus." },
  counter: { noun: "counter", help: "A number that is remembered between castings, such as mana or corruption." },
  tally: { noun: "tally", help: "Something to count and get the odds of, such as damage." },
  table: { noun: "table", help: "Another table that a row can roll on, such as mishaps." },
  variable: { noun: "working number", help: "A number that is kept until the casting ends, such as a margin." },
};

const KEY_GROUPS = [
  { value: "spell", label: "The spell" },
  { value: "caster", label: "The caster" },
];

interface DeclareDialogProps {
  kind: NameKind;
  /** The list of effects that is to use the new name. */
  effects?: Address;
  onClose(): void;
}

export function DeclareDialog({ kind, effects, onClose }: DeclareDialogProps): JSX.Element {
  const { path } = useContext(RulesContext);
  const [input, setInput] = useState("");
  const [group, setGroup] = useState("spell");
  const [refusal, setRefusal] = useState<string>();
  const { noun, help } = NAME_KINDS[kind];
  const declareName = (): void => {
    const name = kind === "key" && !input.includes(".") ? `${group}.${input}` : input;
    const message = tryEdit(path, { type: "declare", kind, name, effects: effects ?? null });
    if (message) setRefusal(message);
    else onClose();
  };
  return (
    <Dialog isNarrow title={`A new ${noun}`} onClose={onClose}>
      <SubmitForm label="Add" disabled={!input.trim()} onSubmit={declareName}>
        <TextField autofocus label="What is it called?" value={input} help={help} onChange={setInput} />
        {kind === "key" && <SelectField label="It belongs to" value={group} options={KEY_GROUPS} onChange={setGroup} />}
        <p class="error" role="alert">
          {refusal && <Sentence text={refusal} />}
        </p>
      </SubmitForm>
    </Dialog>
  );
}
