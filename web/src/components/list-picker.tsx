/** Selects, opens, pastes and edits spell lists. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { downloadContent, downloadFile } from "../file-io";
import { appState, currentList, dispatch, snapshot } from "../state/session";
import { Button } from "./buttons";
import { Dialog } from "./dialog";
import { ActionSelect, createActionOption } from "./file-picker";
import { OpenFilesButton } from "./files-dialog";
import { SubmitForm } from "./inputs";

const PASTE_MESSAGES = { failurePrefix: "That is no spell list" };

/** Multi-line text that is pasted outside any input becomes a new list. */
function handlePaste(event: ClipboardEvent): void {
  const text = event.clipboardData?.getData("text/plain") ?? "";
  const isInInput = (event.target as Element).closest("input[type=text], textarea, [contenteditable], dialog");
  if (!isInInput && text.trim().includes("\n")) dispatch({ type: "add_cells", text }, "", PASTE_MESSAGES);
}

/** Its text is part of the state, so closing the dialog or the page keeps it. */
function CellsDialog({ onClose }: { onClose(): void }): JSX.Element {
  const { paste_draft: draft, book } = appState.value;
  const list = currentList.value;
  const isPasted = snapshot.value.lists.some(({ name, is_pasted }) => name === book.list && is_pasted);
  const pastedText = isPasted && list && "text" in list ? list.text : undefined;
  const [text, setText] = useState(draft || pastedText || "");
  const updateText = (input: string): void => {
    setText(input);
    dispatch({ type: "set_paste_draft", text: input }, "paste");
  };
  const submitCells = (type: "add_cells" | "replace_cells"): void => {
    if (dispatch({ type, text }, "", PASTE_MESSAGES)) onClose();
  };
  return (
    <Dialog title="Paste cells" onClose={onClose}>
      <p class="hint">Copy your spells from a spreadsheet, with their row of headings, and paste them here.</p>
      <SubmitForm
        label={pastedText ? `Update ${book.list}` : "Use these spells"}
        disabled={!text.trim()}
        onSubmit={() => submitCells(pastedText ? "replace_cells" : "add_cells")}
      >
        <textarea
          aria-label="Cells"
          autofocus
          rows={12}
          value={text}
          onInput={(event) => updateText(event.currentTarget.value)}
        />
        {pastedText && (
          <Button disabled={!text.trim()} onClick={() => submitCells("add_cells")}>
            Use as a new list
          </Button>
        )}
      </SubmitForm>
    </Dialog>
  );
}

function downloadList(): void {
  const name = appState.value.book.list;
  const list = currentList.value;
  if (list && "text" in list) downloadContent(name, list.text);
  else if (list) downloadFile({ name, base64: list.base64 });
}

export function ListPicker(): JSX.Element {
  const [isPasting, setIsPasting] = useState(false);
  useEffect(() => {
    document.addEventListener("paste", handlePaste);
    return () => document.removeEventListener("paste", handlePaste);
  }, []);
  const createOption = (name: string) => createActionOption({ type: "select_list", name }, name);
  return (
    <div class="drop picker">
      <ActionSelect
        label="Spell list"
        selected={createOption(appState.value.book.list)}
        options={snapshot.value.lists.map(({ name }) => createOption(name))}
      />
      <p class="hint">Drop your own spell list here: CSV, xlsx, ods or JSON, with a row for each spell.</p>
      <div class="buttons">
        <OpenFilesButton>Open a list…</OpenFilesButton>
        <Button onClick={() => setIsPasting(true)}>Paste cells…</Button>
        <Button onClick={downloadList}>Save the list</Button>
      </div>
      {isPasting && <CellsDialog onClose={() => setIsPasting(false)} />}
    </div>
  );
}
