/** The rows of a table or of `[[after]]`. */

import type { ComponentChildren, JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import type { Address, RuleRow, RuleRows, RulesView, RuleTableView } from "../../generated/engine";
import { Button } from "../components/buttons";
import { externalChangeCount } from "../state/session";
import { applyEdit, focusRequest, RulesContext } from "./context";
import { Effects } from "./effects";
import { Menu, type MenuItem } from "./menu";
import { PasteDialog, type PasteRequest } from "./paste-dialog";
import { SlipList } from "./slip-list";
import { CellInput } from "./text-input";

const CONDITIONS = {
  total: { label: "Total", prefix: "", placeholder: "any", menuLabel: "Match the total" },
  natural: { label: "Natural roll", prefix: "nat", placeholder: "any", menuLabel: "Match the natural roll" },
  when: { label: "Condition", prefix: "if", placeholder: "any case", menuLabel: "Add a condition" },
};
/** A table with a longer label than this gives its labels more width than its effects. */
const MAX_SHORT_LABEL_LENGTH = 30;
type Condition = keyof typeof CONDITIONS;
type Field = Condition | "label";
const CONDITION_NAMES = Object.keys(CONDITIONS) as Condition[];

/** Focuses `field` of a row, or the row's first input if that is not shown. */
function focusRow(rowsAddress: Address, index: number, field?: Field): void {
  focusRequest.value = (view: RulesView) => {
    const lists = [...view.tables.map((table) => table.rows), view.after];
    const row = lists.find(({ address }) => address === rowsAddress)?.items[index];
    return row && field && (field === "label" || row[field].text) ? row[field].address : row?.address;
  };
}

function insertRow(path: string, rows: RuleRows, index: number): void {
  applyEdit(path, { type: "insert_row", rows: rows.address, index });
  focusRow(rows.address, index);
}

function Chance({ address }: { address: Address }): JSX.Element {
  const chance = useContext(RulesContext).chances.get(address);
  return (
    <span class="chance" style={{ "--fraction": chance?.fraction ?? 0 }}>
      {chance?.text ?? "–"}
    </span>
  );
}

interface RowProps {
  row: RuleRow;
  rows: RuleRows;
  index: number;
  /** `undefined` for `[[after]]`. */
  table: RuleTableView | undefined;
  onPaste(request: PasteRequest): void;
}

function Row({ row, rows, index, table, onPaste }: RowProps): JSX.Element {
  const { path } = useContext(RulesContext);
  const name = table ? `row ${index + 1} of ${table.name}` : `check ${index + 1}`;
  // An empty condition is shown from when it is chosen or entered until the rows change.
  const changeCount = externalChangeCount.value;
  const [revealed, setRevealed] = useState({ conditions: [] as Condition[], changeCount });
  const filledConditions = CONDITION_NAMES.filter(
    (condition) =>
      row[condition].text || (revealed.changeCount === changeCount && revealed.conditions.includes(condition)),
  );
  const defaultCondition = table?.roll.text || rows.items.some(({ total }) => total.text) ? "total" : "when";
  const conditions: Condition[] = filledConditions.length ? filledConditions : [defaultCondition];
  const revealCondition = (condition: Condition): void => {
    setRevealed({ conditions: [...filledConditions, condition], changeCount });
    focusRequest.value = () => row[condition].address;
  };
  const moveRow = (step: number, field?: Field): void => {
    const address = rows.items[Math.max(index, index + step)]?.address;
    if (!address || index + step < 0) return;
    applyEdit(path, { type: "move_up", address });
    focusRow(rows.address, index + step, field);
  };
  const listItems = (): MenuItem[] => [
    ...CONDITION_NAMES.filter((condition) => table && !conditions.includes(condition)).map((condition) => ({
      label: CONDITIONS[condition].menuLabel,
      onSelect: () => revealCondition(condition),
    })),
    { label: "Insert a row above", onSelect: () => insertRow(path, rows, index) },
    ...(index > 0 ? [{ label: "Move up", onSelect: () => moveRow(-1) }] : []),
    ...(index + 1 < rows.items.length ? [{ label: "Move down", onSelect: () => moveRow(1) }] : []),
    { label: "Remove", onSelect: () => applyEdit(path, { type: "remove", address: row.address }) },
  ];

  const handleKeyDown = (event: KeyboardEvent, field: Field): void => {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: event.shiftKey ? -1 : 1 }[event.key];
    const { target } = event;
    const isWrapped =
      target instanceof HTMLTextAreaElement &&
      target.clientHeight > 2.5 * parseFloat(getComputedStyle(target).fontSize);
    if (!step || event.isComposing || (isWrapped && event.key !== "Enter" && !event.altKey)) return;
    event.preventDefault();
    if (event.altKey) moveRow(step, field);
    else if (event.key === "Enter" && index + step === rows.items.length) insertRow(path, rows, index + 1);
    else focusRow(rows.address, index + step, field);
  };
  const handlePaste = (event: ClipboardEvent, field: Field): void => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    // Several lines in a label are one paragraph of a book.
    if (!table || !(field === "label" ? /\t/ : /[\t\n]/).test(text.trim())) return;
    event.preventDefault();
    onPaste({ text, index });
  };
  const renderField = (field: Field, children: ComponentChildren): JSX.Element => (
    // biome-ignore lint/a11y/noStaticElementInteractions: the events come from the input inside.
    <div
      key={field}
      class={`cell ${field}`}
      onKeyDown={(event) => handleKeyDown(event, field)}
      onPaste={(event) => handlePaste(event, field)}
      onFocusCapture={() => field !== "label" && setRevealed({ conditions, changeCount })}
    >
      {children}
    </div>
  );
  return (
    <li data-address={row.address}>
      <div class="conditions">
        {conditions.map((condition) => {
          const { label, prefix, placeholder } = CONDITIONS[condition];
          return renderField(
            condition,
            <>
              {prefix && <i aria-hidden="true">{prefix}</i>}
              <CellInput
                cell={row[condition]}
                label={`${label}, ${name}`}
                placeholder={table ? placeholder : "mana == 0"}
                variant={condition === "when" ? "expression" : "plain"}
              />
            </>,
          );
        })}
      </div>
      {renderField("label", <CellInput cell={row.label} label={`Result, ${name}`} variant="prose" />)}
      <Effects list={row.effects} name={name} />
      <Chance address={row.address} />
      <Menu class="row-menu" label={`Change ${name}`} listItems={listItems}>
        ⋯
      </Menu>
      <SlipList owner={row.address} />
    </li>
  );
}

export function Grid(props: { rows: RuleRows; table?: RuleTableView; children?: ComponentChildren }): JSX.Element {
  const { rows, table, children } = props;
  const { path, chances } = useContext(RulesContext);
  const [pasteRequest, setPasteRequest] = useState<PasteRequest>();
  const { items } = rows;
  const hasTotals = Boolean(table?.roll.text) || items.some(({ total }) => total.text);
  const lastRow = items.at(-1);
  const isLastRowEmpty =
    lastRow &&
    !lastRow.effects.items.length &&
    ![lastRow.label, ...CONDITION_NAMES.map((name) => lastRow[name])].some(({ text }) => text);
  const hasConditions = !hasTotals || items.some(({ when }) => when.text);
  const hasProse = items.some(({ label }) => label.text.length > MAX_SHORT_LABEL_LENGTH);
  return (
    <div class={["grid", hasConditions && "with-conditions", hasProse && "with-prose"].filter(Boolean).join(" ")}>
      {items.length > 0 && (
        <div class="grid-heading" aria-hidden="true">
          <span>{hasTotals ? "Total" : "When"}</span>
          <span>Result</span>
          <span class="effects">Effects</span>
          <span class="chance">Chance</span>
        </div>
      )}
      <ol>
        {items.map((row, index) => (
          <Row key={index} row={row} rows={rows} index={index} table={table} onPaste={setPasteRequest} />
        ))}
        {chances.has(rows.address) && (
          <li class="unmatched">
            <span>No row yet</span>
            <Chance address={rows.address} />
          </li>
        )}
      </ol>
      {table && <SlipList owner={table.address} />}
      <div class="buttons">
        <Button
          variant="link"
          label={table && `Add a row to ${table.name}`}
          onClick={() => insertRow(path, rows, items.length)}
        >
          {table ? "Add a row" : "Add a check"}
        </Button>
        {table && (
          <Button
            variant="link"
            label={`Paste rows into ${table.name}`}
            onClick={() => setPasteRequest({ text: "", index: items.length - Number(isLastRowEmpty ?? false) })}
          >
            Paste rows
          </Button>
        )}
        {children}
      </div>
      {table && pasteRequest && (
        <PasteDialog table={table} request={pasteRequest} onClose={() => setPasteRequest(undefined)} />
      )}
    </div>
  );
}
