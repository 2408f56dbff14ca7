import type { JSX } from "preact";
import type { ErrorView, RebuiltDocument } from "../../generated/engine";
import { Blocks } from "../components/blocks";
import { Button } from "../components/buttons";
import { ActionSelect, createActionOption } from "../components/file-picker";
import { OpenFilesButton } from "../components/files-dialog";
import { Notices, Results } from "../components/results";
import { SplitLayout } from "../components/split-layout";
import { useAnswer } from "../engine/use-answer";
import { downloadFile } from "../file-io";
import { appState, dispatch } from "../state/session";
import { copyToClipboard } from "../state/toast";

const DEBOUNCE_MS = 250;
const BLANK_DOCUMENTS = [
  ["Chapter.md", "Markdown or Homebrewery"],
  ["Chapter.typ", "Typst"],
  ["Chapter.tex", "LaTeX"],
  ["Chapter.html", "HTML"],
] as const;

function DocumentPicker(): JSX.Element {
  const { document: selectedName, documents } = appState.value;
  const createOption = (name: string) => createActionOption({ type: "select_document", name }, name, "Yours");
  const blankOptions = BLANK_DOCUMENTS.map(([name, label]) =>
    createActionOption({ type: "add_document", name, content: { text: "" } }, label, "A new one, to paste into"),
  );
  return (
    <div class="drop picker">
      <ActionSelect
        label="Document"
        selected={createOption(selectedName)}
        options={[...Object.keys(documents).map(createOption), ...blankOptions]}
      />
      <p class="hint">
        Paste your chapter below, or drop it here with the files that it names. Its live regions are rebuilt from the
        files in this work, and nothing else in it changes.
      </p>
      <OpenFilesButton>Open a document…</OpenFilesButton>
    </div>
  );
}

function DocumentText({ error }: { error: ErrorView | undefined }): JSX.Element {
  const { document: name, documents } = appState.value;
  const content = documents[name];
  if (!content || !("text" in content))
    return (
      <p class="hint">This document is not UTF-8, so it cannot be edited here. Its download keeps its encoding.</p>
    );
  // A text area reports every line end as a line feed.
  const lineEnd = content.text.includes("\r\n") ? "\r\n" : "\n";
  const setText = (text: string): boolean =>
    dispatch({ type: "set_document", name, content: { text: text.replaceAll("\n", lineEnd) } }, name);
  return (
    <textarea
      class="document-text"
      aria-label={`Text of ${name}`}
      aria-invalid={error !== undefined}
      spellcheck={false}
      value={content.text.replaceAll("\r\n", "\n")}
      onInput={(event) => setText(event.currentTarget.value)}
    />
  );
}

function RebuiltText({ rebuilt, isCurrent }: { rebuilt: RebuiltDocument; isCurrent: boolean }): JSX.Element {
  const { document: name } = appState.value;
  return (
    <>
      <div class="buttons">
        <Button
          variant="primary"
          disabled={!isCurrent}
          onClick={() => copyToClipboard(rebuilt.text, { text: "Copied, and ready to paste back." })}
        >
          Copy the rebuilt text
        </Button>
        <Button disabled={!isCurrent} onClick={() => downloadFile(rebuilt.download)}>
          Download
        </Button>
        <Button
          disabled={!isCurrent || !rebuilt.is_changed}
          onClick={() => dispatch({ type: "set_document", name, content: rebuilt.content })}
        >
          Accept these figures
        </Button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
      <pre class="rebuilt-text" tabIndex={0}>
        {rebuilt.text}
      </pre>
    </>
  );
}

export function DocumentView(): JSX.Element {
  const { document: name } = appState.value;
  const answer = useAnswer({ type: "document", name }, { subject: name, debounceMs: DEBOUNCE_MS });
  const rebuilt = answer.value?.document;
  const settings = (
    <>
      <DocumentPicker />
      <DocumentText error={answer.error} />
    </>
  );
  return (
    <SplitLayout isWide settings={settings} answer={answer}>
      <Results answer={answer}>
        <Blocks blocks={answer.value?.blocks ?? []} />
        <Notices answer={answer} />
        {rebuilt && <RebuiltText rebuilt={rebuilt} isCurrent={answer.state === "done"} />}
      </Results>
    </SplitLayout>
  );
}
