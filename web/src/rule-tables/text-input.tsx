/** The text inputs of the grids. */

import type { JSX } from "preact";
import { useContext, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Address, RuleCell, SelectOption } from "../../generated/engine";
import { Sentence } from "../components/messages";
import { externalChangeCount } from "../state/session";
import { applyEdit, getSlipAttributes, RulesContext, tryEdit } from "./context";

const MAX_COMPLETION_COUNT = 8;
const NAME_BEFORE_CARET = /(?<![\p{L}\p{N}_])[\p{L}_][\p{L}\p{N}_]*$/u;
const NAME_AFTER_CARET = /^[\p{L}\p{N}_]*/u;

interface TextInputProps {
  address: Address;
  label: string;
  text: string;
  placeholder?: string;
  /** An expression completes names, and prose wraps. */
  variant?: "plain" | "expression" | "prose";
  onInput(text: string): void;
}

/** The file may normalise the typed text, so that text is kept until the input is left or the file changes otherwise. */
function useDraft(): [string | undefined, (text: string | undefined) => void] {
  const [draft, setDraft] = useState<{ text: string | undefined; changeCount: number }>();
  const changeCount = externalChangeCount.value;
  return [draft?.changeCount === changeCount ? draft.text : undefined, (text) => setDraft({ text, changeCount })];
}

function findCompletions(completions: SelectOption[], prefix: string): SelectOption[] {
  const matches = completions.filter(({ value }) => value.toLowerCase().startsWith(prefix.toLowerCase()));
  // Enter must not turn a complete name into a longer one.
  const isComplete = matches.some(({ value }) => value.length === prefix.length);
  return isComplete || prefix === "d" ? [] : matches.slice(0, MAX_COMPLETION_COUNT);
}

export function TextInput({ address, label, text, placeholder, variant, onInput }: TextInputProps): JSX.Element {
  const { view, slips } = useContext(RulesContext);
  const [draft, setDraft] = useDraft();
  const [menu, setMenu] = useState<{ options: SelectOption[]; start: number; index: number }>();
  const input = useRef<HTMLInputElement>(null);
  const pendingCaret = useRef<number | undefined>(undefined);
  const menuId = useId();
  const value = draft ?? text;
  const changeText = (newText: string): void => {
    setDraft(newText);
    onInput(newText);
  };
  useLayoutEffect(() => {
    if (pendingCaret.current !== undefined)
      input.current?.setSelectionRange(pendingCaret.current, pendingCaret.current);
    pendingCaret.current = undefined;
  });
  const attributes = {
    value,
    placeholder,
    "aria-label": label,
    "data-address": address,
    ...getSlipAttributes(slips, address),
    onInput: (event: { currentTarget: { value: string } }) => changeText(event.currentTarget.value),
    onBlur: () => {
      setDraft(undefined);
      setMenu(undefined);
    },
  };
  if (variant === "prose") return <textarea rows={1} {...attributes} />;
  const codeAttributes = { ...attributes, autocomplete: "off", autocapitalize: "none", spellcheck: false } as const;
  if (variant !== "expression") return <input type="text" {...codeAttributes} />;

  const openMenu = ({ value, selectionStart }: HTMLInputElement, listsAll: boolean): void => {
    const caret = selectionStart ?? value.length;
    const prefix = NAME_BEFORE_CARET.exec(value.slice(0, caret))?.[0] ?? "";
    const options = prefix ? findCompletions(view.completions, prefix) : listsAll ? view.completions : [];
    setMenu(options.length ? { options, start: caret - prefix.length, index: 0 } : undefined);
  };
  const acceptCompletion = (option: SelectOption | undefined): void => {
    if (!menu || !option) return;
    pendingCaret.current = menu.start + option.value.length;
    changeText(value.slice(0, menu.start) + option.value + value.slice(menu.start).replace(NAME_AFTER_CARET, ""));
    setMenu(undefined);
  };
  const handleKeyDown = (event: KeyboardEvent & { currentTarget: HTMLInputElement }): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === " " && event.ctrlKey) openMenu(event.currentTarget, true);
    else if (!menu || event.isComposing) return;
    else if (step) setMenu({ ...menu, index: (menu.index + step + menu.options.length) % menu.options.length });
    else if (event.key === "Enter") acceptCompletion(menu.options[menu.index]);
    else if (event.key === "Escape") setMenu(undefined);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  return (
    <span class="expression">
      <input
        ref={input}
        type="text"
        role="combobox"
        aria-autocomplete="list"
        aria-expanded={menu !== undefined}
        aria-controls={menu && menuId}
        aria-activedescendant={menu && `${menuId}-${menu.index}`}
        {...codeAttributes}
        onInput={(event) => {
          changeText(event.currentTarget.value);
          openMenu(event.currentTarget, false);
        }}
        onKeyDown={handleKeyDown}
      />
      {menu && (
        <span class="completions" id={menuId} role="listbox" aria-label="Names">
          {menu.options.map((option, index) => (
            <span
              key={index}
              id={`${menuId}-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === menu.index}
              ref={(element) => void (index === menu.index && element?.scrollIntoView({ block: "nearest" }))}
              onMouseDown={(event) => {
                event.preventDefault();
                acceptCompletion(option);
              }}
            >
              <code>{option.label}</code> {option.help}
            </span>
          ))}
        </span>
      )}
    </span>
  );
}

type CellInputProps = Pick<TextInputProps, "label" | "placeholder" | "variant"> & { cell: RuleCell };

export function CellInput({ cell: { address, text }, ...props }: CellInputProps): JSX.Element {
  const { path } = useContext(RulesContext);
  const setCell = (text: string): void => applyEdit(path, { type: "set_cell", address, text }, `${path} ${address}`);
  return <TextInput address={address} text={text} onInput={setCell} {...props} />;
}

export function CellCheckbox({ cell, label, name }: { cell: RuleCell; label: string; name: string }): JSX.Element {
  const { path, slips } = useContext(RulesContext);
  const { address } = cell;
  const isChecked = cell.text === "true";
  return (
    <label class="labelled-checkbox">
      <input
        type="checkbox"
        aria-label={`${label}, ${name}`}
        checked={isChecked}
        {...getSlipAttributes(slips, address)}
        onChange={() => applyEdit(path, { type: "set_cell", address, text: isChecked ? "" : "true" })}
      />
      {label}
    </label>
  );
}

/** Renames on Enter or blur, since every reference is rewritten. A refused name stays in the input, with the cause. */
export function NameInput({ address, name, label }: { address: Address; name: string; label: string }): JSX.Element {
  const { path } = useContext(RulesContext);
  const [draft, setDraft] = useState<{ oldName: string; text: string; refusal?: string }>();
  const messageId = useId();
  const current = draft?.oldName === name ? draft : undefined;
  const commitName = (): void => {
    const refusal = current && current.text !== name && tryEdit(path, { type: "rename", address, name: current.text });
    setDraft(refusal ? { ...current, refusal } : undefined);
  };
  const handleKeyDown = ({ key }: KeyboardEvent): void => {
    if (key === "Enter") commitName();
    else if (key === "Escape") setDraft(undefined);
  };
  return (
    <div class="name-input">
      <input
        type="text"
        value={current?.text ?? name}
        aria-label={label}
        aria-invalid={Boolean(current?.refusal)}
        aria-describedby={current?.refusal && messageId}
        autocomplete="off"
        autocapitalize="none"
        spellcheck={false}
        onInput={(event) => setDraft({ oldName: name, text: event.currentTarget.value })}
        onBlur={commitName}
        onKeyDown={handleKeyDown}
      />
      {current?.refusal && (
        <p class="error" id={messageId} role="alert">
          <Sentence text={current.refusal} />
          It is still called <code>{name}</code>.
        </p>
      )}
    </div>
  );
}
