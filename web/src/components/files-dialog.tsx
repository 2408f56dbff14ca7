/** The Files dialog: the contents of the current work, earlier work, and opening and saving. */

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Action, FileRole, FileSummary, SavedWork } from "../../generated/engine";
import { createQueryInput } from "../engine/use-answer";
import { downloadFile } from "../file-io";
import { openLink } from "../state/links";
import { dialogFilePath } from "../state/reveal";
import { appState, dispatch, getFileTitle, openFiles, runCommand, session, snapshot } from "../state/session";
import { Button, IconButton } from "./buttons";
import { Dialog } from "./dialog";
import { Group, SubmitForm, TextField } from "./inputs";
import { downloadInputFiles } from "./result-footer";
import { TextEditor } from "./text-editor";

const ROLE_LABELS: Record<FileRole, string> = {
  scenario: "Scenario",
  base: "Spellbook base",
  caster: "Caster",
  script: "Script",
};

export function OpenFilesButton({ onOpen, children }: { onOpen?(): void; children: string }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const handleChange = async ({ currentTarget: element }: { currentTarget: HTMLInputElement }): Promise<void> => {
    await openFiles([...(element.files ?? [])]);
    element.value = "";
    onOpen?.();
  };
  return (
    <>
      <Button variant="primary" onClick={() => input.current?.click()}>
        {children}
      </Button>
      <input ref={input} type="file" multiple hidden onChange={handleChange} />
    </>
  );
}

/** Edits a file for which the current view has no editor, such as an include. */
export function FileTextDialog({ path }: { path: string }): JSX.Element {
  const closeDialog = (): void => {
    dialogFilePath.value = undefined;
  };
  return (
    <Dialog title={getFileTitle(path)} onClose={closeDialog}>
      <TextEditor path={path} errors={[]} />
    </Dialog>
  );
}

function DeleteButton({ title, action }: { title: string; action: Action }): JSX.Element {
  const deleteItem = (): boolean => dispatch(action, "", { confirmation: { text: `${title} has been deleted.` } });
  return <IconButton icon="remove" label={`Delete ${title}`} onClick={deleteItem} />;
}

function FileRow({
  file: { path, role, title, system },
  onClose,
}: {
  file: FileSummary;
  onClose(): void;
}): JSX.Element {
  const name = role === "script" ? `${title} (rules)` : title;
  const editText = (): void => {
    onClose();
    dialogFilePath.value = path;
  };
  return (
    <li>
      <Button variant="link" onClick={() => dispatch({ type: "select_file", path }) && onClose()}>
        {name}
      </Button>
      <span class="hint">{[ROLE_LABELS[role], system].filter(Boolean).join(", ")}</span>
      <IconButton icon="edit" label={`Edit the text of ${name}`} onClick={editText} />
      <IconButton
        icon="save"
        label={`Save ${name}`}
        onClick={() => downloadInputFiles(createQueryInput({ type: "rules", path }))}
      />
      <DeleteButton title={name} action={{ type: "delete_file", path }} />
    </li>
  );
}

function CurrentWork({ onClose }: { onClose(): void }): JSX.Element {
  const { files, lists, title } = snapshot.value;
  return (
    <Group title="In this work">
      <TextField
        label="Name of this work"
        value={appState.value.name}
        placeholder={title}
        onChange={(name) => dispatch({ type: "set_name", name }, "name")}
      />
      <ul class="listing">
        {files.map((file) => !file.example && <FileRow key={file.path} file={file} onClose={onClose} />)}
        {lists.map(({ name }) => (
          <li key={name}>
            <Button variant="link" onClick={() => dispatch({ type: "select_list", name }) && onClose()}>
              {name}
            </Button>
            <span class="hint">Spell list</span>
            <DeleteButton title={name} action={{ type: "delete_list", name }} />
          </li>
        ))}
        {Object.keys(appState.value.documents).map((name) => (
          <li key={name}>
            <Button variant="link" onClick={() => dispatch({ type: "select_document", name }) && onClose()}>
              {name}
            </Button>
            <span class="hint">Document</span>
            <DeleteButton title={name} action={{ type: "delete_document", name }} />
          </li>
        ))}
      </ul>
    </Group>
  );
}

function formatTime({ time }: SavedWork): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

function EarlierWork({ onClose }: { onClose(): void }): JSX.Element {
  const [entries, setEntries] = useState(() => session.listSavedWork());
  const reloadEntries = (): void => setEntries(session.listSavedWork());
  useLayoutEffect(() => {
    addEventListener("storage", reloadEntries);
    return () => removeEventListener("storage", reloadEntries);
  }, []);
  const openEntry = ({ encoded, title }: SavedWork): void => {
    const confirmation = { text: `You have opened ${title}. What was here is kept under Files.`, undoLabel: "Go back" };
    if (runCommand({ type: "open_encoded", encoded }, { failurePrefix: "That work cannot be opened", confirmation }))
      onClose();
  };
  const discardEntry = ({ encoded, title }: SavedWork): void => {
    if (!confirm(`Discard “${title}” for good?`)) return;
    runCommand({ type: "discard_saved", encoded });
    reloadEntries();
  };
  return (
    <Group title="Earlier work">
      <p class="hint">
        This browser keeps the work of each visit and each tab. If yours is missing, it may belong to another browser or
        another copy of the page: choose Save all work there, and open that file here.
      </p>
      <ul class="listing">
        {entries.map((entry) => (
          <li key={entry.encoded}>
            <Button variant="link" onClick={() => openEntry(entry)}>
              {entry.title}
            </Button>
            <span class="hint">{formatTime(entry)}</span>
            <IconButton
              icon="remove"
              label={`Discard ${entry.title}, of ${formatTime(entry)}`}
              onClick={() => discardEntry(entry)}
            />
          </li>
        ))}
      </ul>
    </Group>
  );
}

export function FilesDialog({ onClose }: { onClose(): void }): JSX.Element {
  const [url, setUrl] = useState("");
  return (
    <Dialog isNarrow title="Files" onClose={onClose}>
      <div class="buttons">
        <OpenFilesButton onOpen={onClose}>Open files…</OpenFilesButton>
        <Button onClick={() => downloadFile(session.exportWorkFile())}>Save all work</Button>
      </div>
      <p class="hint">
        Open or drop scenarios, casters, scripts, spell lists, documents and saved work. Save all work gives one file,
        with your earlier work too, that opens in any copy of this page.
      </p>
      <CurrentWork onClose={onClose} />
      <EarlierWork onClose={onClose} />
      <Group title="A link from elsewhere">
        <SubmitForm label="Open the link" disabled={!url.trim()} onSubmit={() => openLink(url) && onClose()}>
          <TextField
            label="Link"
            value={url}
            help="A link that was copied from a page on someone else’s disk opens here."
            onChange={setUrl}
          />
        </SubmitForm>
      </Group>
    </Dialog>
  );
}
