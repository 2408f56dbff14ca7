/** The sections of the editor: each table, the checks after a casting, and the declarations. */

import type { JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import type { DeclarationField, DeclarationView, NameKind, RuleTableView } from "../../generated/engine";
import { Button, IconButton } from "../components/buttons";
import { Group } from "../components/inputs";
import { applyEdit, RulesContext } from "./context";
import { DeclareDialog, NAME_KINDS } from "./declare-dialog";
import { Effects } from "./effects";
import { Grid } from "./grid";
import { SlipList } from "./slip-list";
import { CellCheckbox, CellInput, NameInput } from "./text-input";

/** A declaration shows this many of its fields even if they are empty. */
const MAIN_FIELD_COUNT = 2;

function DeclareButton({ kind }: { kind: NameKind }): JSX.Element {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button variant="link" onClick={() => setIsOpen(true)}>
        Add a {NAME_KINDS[kind].noun}
      </Button>
      {isOpen && <DeclareDialog kind={kind} onClose={() => setIsOpen(false)} />}
    </>
  );
}

function TableSection({ table }: { table: RuleTableView }): JSX.Element {
  const { path } = useContext(RulesContext);
  const { address, name, requires } = table;
  return (
    <section class="rule-table" aria-label={`Table ${name}`} data-address={address}>
      <div class="bar">
        {requires ? (
          <h2>To cast a spell</h2>
        ) : (
          <>
            <NameInput address={address} name={name} label={`Name of table ${name}`} />
            <IconButton
              icon="remove"
              label={`Remove table ${name}`}
              onClick={() => applyEdit(path, { type: "remove", address })}
            />
          </>
        )}
      </div>
      <div class="steps">
        {requires && (
          <>
            <span>Only if</span>
            <CellInput cell={requires} label={`Only if, ${name}`} placeholder="always" variant="expression" />
          </>
        )}
        <span>First</span>
        <Effects list={table.effects} name={`table ${name}`} />
        <span>Roll</span>
        <CellInput cell={table.roll} label={`Roll, ${name}`} placeholder="no dice" variant="expression" />
      </div>
      <Grid rows={table.rows} table={table}>
        <CellCheckbox cell={table.choose} label="The player picks a row" name={name} />
      </Grid>
    </section>
  );
}

function Field({ field, name }: { field: DeclarationField; name: string }): JSX.Element {
  const { cell, label, placeholder, input } = field;
  if (input === "checkbox") return <CellCheckbox cell={cell} label={label} name={name} />;
  return (
    <div>
      <small aria-hidden="true">{label}</small>
      <CellInput
        cell={cell}
        label={`${label}, ${name}`}
        placeholder={placeholder}
        variant={input === "expression" ? "expression" : "plain"}
      />
    </div>
  );
}

function Declaration({ declaration, noun }: { declaration: DeclarationView; noun: string }): JSX.Element {
  const { path } = useContext(RulesContext);
  const { address, name, fields } = declaration;
  const [isExpanded, setIsExpanded] = useState(false);
  // A field that is being cleared must stay.
  const [focusedIndex, setFocusedIndex] = useState<number>();
  const isShown = (field: DeclarationField, index: number): boolean =>
    isExpanded || index < MAIN_FIELD_COUNT || index === focusedIndex || field.cell.text !== "";
  return (
    <li data-address={address}>
      <NameInput address={address} name={name} label={`Name of ${noun} ${name}`} />
      <div class="declaration-fields">
        {fields.map(
          (field, index) =>
            isShown(field, index) && (
              <div key={field.label} onFocusCapture={() => setFocusedIndex(index)}>
                <Field field={field} name={name} />
              </div>
            ),
        )}
      </div>
      <div class="declaration-buttons">
        {fields.length > MAIN_FIELD_COUNT && (
          <button
            type="button"
            class="link"
            aria-label={`More about ${name}`}
            aria-pressed={isExpanded}
            onClick={() => setIsExpanded(!isExpanded)}
          >
            More
          </button>
        )}
        <IconButton
          icon="remove"
          label={`Remove ${noun} ${name}`}
          onClick={() => applyEdit(path, { type: "remove", address })}
        />
      </div>
      <SlipList owner={address} />
    </li>
  );
}

function Declarations(props: { title: string; kind: NameKind; items: DeclarationView[] }): JSX.Element {
  const { noun, help } = NAME_KINDS[props.kind];
  return (
    <Group title={props.title}>
      <p class="hint">{help}</p>
      <ul class="declarations">
        {props.items.map((declaration, index) => (
          <Declaration key={index} declaration={declaration} noun={noun} />
        ))}
      </ul>
      <DeclareButton kind={props.kind} />
    </Group>
  );
}

export function Sections(): JSX.Element {
  const { view } = useContext(RulesContext);
  return (
    <>
      {view.tables.map((table, index) => (
        <TableSection key={index} table={table} />
      ))}
      <DeclareButton kind="table" />
      <Group title="After each casting">
        <Grid rows={view.after} />
      </Group>
      <Declarations title="Keys" kind="key" items={view.keys} />
      <Declarations title="Counters" kind="counter" items={view.counters} />
      <Declarations title="Tallies" kind="tally" items={view.tallies} />
      <div class="steps">
        <span>Title</span>
        <CellInput cell={view.name} label="Title of the system" variant="prose" />
      </div>
    </>
  );
}
