/** What every part of the editor shares: the file, its slips and chances, and the way to change it. */

import { signal } from "@preact/signals";
import { createContext } from "preact";
import type { Address, ChanceFigure, RuleEdit, RulesView, Slip } from "../../generated/engine";
import { editRuleTables } from "../../generated/engine";
import { appState, dispatch } from "../state/session";
import { formatException, reportErrors } from "../state/toast";

export interface RulesContextValue {
  path: string;
  view: RulesView;
  slips: Slip[];
  chances: Map<Address, ChanceFigure>;
}

export const RulesContext = createContext(undefined as unknown as RulesContextValue);

/** Selects the element to focus, from the view after an edit. The editor clears it. */
export const focusRequest = signal<((view: RulesView) => Address | undefined) | undefined>(undefined);

export function getRulesText(path: string): string {
  return appState.peek().files[path] ?? "";
}

/** Applies `edit`, or shows why it is refused. Edits with the same `undoGroup` are one undo step. */
export function applyEdit(path: string, edit: RuleEdit, undoGroup = ""): void {
  const text = reportErrors("That cannot be done", () => editRuleTables(getRulesText(path), edit));
  if (text !== undefined) dispatch({ type: "set_file_text", path, text }, undoGroup);
}

/** Applies `edit`, or returns why it is refused. */
export function tryEdit(path: string, edit: RuleEdit): string | undefined {
  try {
    dispatch({ type: "set_file_text", path, text: editRuleTables(getRulesText(path), edit) });
    return undefined;
  } catch (exception) {
    return formatException(exception);
  }
}

/** Returns the ID of the element that lists the slips of `owner`. */
export function getSlipListId(owner: Address): string {
  return `slips-${encodeURIComponent(owner)}`;
}

/** Returns the attributes that mark the input at `address` if a slip is located there. */
export function getSlipAttributes(slips: Slip[], address: Address) {
  const owner = slips.find((slip) => slip.cell === address)?.owner;
  return { "aria-invalid": Boolean(owner), "aria-describedby": owner ? getSlipListId(owner) : undefined };
}
