import type { JSX } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import { type PastedTable, previewPastedRows, type RuleTableView } from "../../generated/engine";
import { Button } from "../components/buttons";
import { Dialog } from "../components/dialog";
import { Sentence } from "../components/messages";
import { formatException } from "../state/toast";
import { applyEdit, getRulesText, RulesContext } from "./context";

export interface PasteRequest {
  text: string;
  /** The index at which the rows are inserted. */
  index: number;
}

function parseRows(path: string, text: string): { pasted?: PastedTable; refusal?: string } {
  try {
    return text.trim() ? { pasted: previewPastedRows(getRulesText(path), text) } : {};
  } catch (exception) {
    return { refusal: formatException(exception) };
  }
}

function Preview({ pasted, table }: { pasted: PastedTable; table: RuleTableView }): JSX.Element {
  return (
    <>
      <p class="hint">
        {pasted.notes.map((note) => (
          <Sentence key={note} text={note} />
        ))}
        {pasted.roll && !table.roll.text && `The table’s roll becomes ${pasted.roll}.`}
      </p>
      <table class="pasted-rows" aria-label="The rows as they are read">
        <thead>
          <tr>
            <th>Roll</th>
            <th>Result</th>
            <th>Effects</th>
          </tr>
        </thead>
        <tbody>
          {pasted.rows.map(({ total, natural, when, label, effects }, index) => (
            <tr key={index}>
              <td>{[total, natural && `natural ${natural}`, when && `if ${when}`].filter(Boolean).join(", ")}</td>
              <td>{label}</td>
              <td>{effects.join("; ")}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

/** Shows how pasted text is read, before it is added. */
export function PasteDialog(props: { table: RuleTableView; request: PasteRequest; onClose(): void }): JSX.Element {
  const { table, request, onClose } = props;
  const { path } = useContext(RulesContext);
  const [text, setText] = useState(request.text);
  const { pasted, refusal } = useMemo(() => parseRows(path, text), [path, text]);
  const pasteRows = (index: number | null): void => {
    applyEdit(path, { type: "paste", table: table.address, index, text });
    onClose();
  };
  return (
    <Dialog isNarrow title={`Paste rows into ${table.name}`} onClose={onClose}>
      <textarea
        rows={7}
        autofocus
        aria-label="Rows to paste"
        placeholder={"Cells from a spreadsheet, or lines from a book:\n\nd6 Mishap\n1–4 Burned\n5–6 Marked"}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <div class="buttons">
        <Button variant="primary" disabled={!pasted} onClick={() => pasteRows(request.index)}>
          Add the rows
        </Button>
        <Button disabled={!pasted} onClick={() => pasteRows(null)}>
          Replace all rows
        </Button>
      </div>
      {refusal && (
        <p class="error">
          <Sentence text={refusal} />
        </p>
      )}
      {pasted && <Preview pasted={pasted} table={table} />}
    </Dialog>
  );
}
