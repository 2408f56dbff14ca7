/** The dialog in which a question is put together from lists, or typed. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { QueryChoices } from "../../generated/engine";
import { useJob } from "../engine/use-job";
import { queues } from "../engine/worker-queue";
import { appState, dispatch } from "../state/session";
import { Button } from "./buttons";
import { Dialog } from "./dialog";
import { SubmitForm, TextField } from "./inputs";
import { ErrorMessage } from "./messages";
import { createQuestionForm, QuestionFields } from "./question-fields";

interface QuestionProps {
  /** The scenarios that are asked. */
  paths: string[];
  /** Whether the question gets a name, and is stored in the first scenario. */
  isStored?: boolean;
  onAdd?(measure: string): void;
}

function QuestionDialog(props: QuestionProps & { choices: QueryChoices; onClose(): void }): JSX.Element {
  const { paths, isStored, choices, onAdd, onClose } = props;
  const [form, setForm] = useState(() => createQuestionForm(choices));
  const [typedText, setTypedText] = useState<string>();
  const [name, setName] = useState("");
  const source = typedText === undefined ? { lists: form } : { text: typedText };
  const request = { files: appState.value.files, paths, source, name: isStored ? name : null };
  const job = useJob(queues.forms, "composeQuestion", [request]);
  const question = job.state === "done" ? job.value : undefined;
  const addQuestion = (): void => {
    if (!question || (isStored && !dispatch({ type: "edit_file", path: paths[0] ?? "", edits: question.edits })))
      return;
    onAdd?.(question.measure);
    onClose();
  };
  return (
    <Dialog isNarrow title="Your own question" onClose={onClose}>
      <SubmitForm label="Ask" disabled={!question} onSubmit={addQuestion}>
        {typedText === undefined ? (
          <QuestionFields form={form} choices={choices} onChange={setForm} />
        ) : (
          <Button variant="link" onClick={() => setTypedText(undefined)}>
            Back to the lists
          </Button>
        )}
        <TextField
          label="Or type it"
          value={typedText ?? job.value?.text ?? ""}
          help="Such as: doom given backlash"
          onChange={setTypedText}
        />
        {isStored && <TextField label="Call it" value={name} placeholder={job.value?.measure} onChange={setName} />}
        <div class="totals" role="status" data-state={job.state}>
          {job.error ? <ErrorMessage error={job.error} /> : job.value?.description}
        </div>
      </SubmitForm>
    </Dialog>
  );
}

export function QuestionButton({ choices, ...props }: QuestionProps & { choices?: QueryChoices }): JSX.Element {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button variant="link" disabled={!choices} onClick={() => setIsOpen(true)}>
        + Ask your own question
      </Button>
      {isOpen && choices && <QuestionDialog {...props} choices={choices} onClose={() => setIsOpen(false)} />}
    </>
  );
}
