/** Signals over the engine's session. Every change is a command to it, so every change can be undone and is saved. */

import { batch, computed, effect, signal } from "@preact/signals";
import type {
  Action,
  AppState,
  CommandOutcome,
  FileSummary,
  SessionCommand,
  Snapshot,
  ViewSettings,
} from "../../generated/engine";
import { getCatalogue, PageSession } from "../../generated/engine";
import { readUpload } from "../file-io";
import { browserHost } from "./browser-host";
import { dismissToast, formatException, reportErrors, toast } from "./toast";

const PERSIST_DEBOUNCE_MS = 400;
const MAX_UPLOAD_MEGABYTES = 20;

/** Both are assigned by `startSession`, before the first render. */
export let session: PageSession;
export const snapshot = signal(undefined as unknown as Snapshot);

export const appState = computed(() => snapshot.value.state);
export const catalogue = computed(getCatalogue);
/** Counts the changes that come from outside a field. After one, no field may keep its pending input. */
export const externalChangeCount = signal(0);

export const listChecksum = computed(
  () => snapshot.value.lists.find(({ name }) => name === appState.value.book.list)?.checksum,
);
/** Copied out of the engine only when the checksum changes. */
export const currentList = computed(() =>
  listChecksum.value === undefined ? null : (session.getListContent(appState.peek().book.list) ?? null),
);

const allListChecksums = computed(() => JSON.stringify(snapshot.value.lists));
/** Every list by name, copied out of the engine only when one changes. */
export const allLists = computed(() => {
  void allListChecksums.value;
  return Object.fromEntries(snapshot.peek().lists.map(({ name }) => [name, session.getListContent(name)]));
});

export function getFileSummary(path: string): FileSummary | undefined {
  return snapshot.value.files.find((file) => file.path === path);
}

export function getFileTitle(path: string): string {
  return getFileSummary(path)?.title ?? path;
}

/** Executes `command` and publishes the new state. Throws the engine's error. */
export function executeCommand(command: SessionCommand): CommandOutcome {
  const outcome = session.execute(command);
  batch(() => {
    snapshot.value = session.getSnapshot();
    if (command.type !== "apply" || !command.undo_group) externalChangeCount.value++;
    // A message's button refers to the work that was on screen when it appeared.
    if (command.type !== "apply") dismissToast();
  });
  return outcome;
}

interface CommandMessages {
  failurePrefix?: string;
  /** Shown with a button that reverts the command, if the engine returns an inverse. */
  confirmation?: { text: string; undoLabel?: string };
}

/** Executes `command`, and shows its error or notices. Returns whether it succeeded. */
export function runCommand(
  command: SessionCommand,
  { failurePrefix = "That cannot be done", confirmation }: CommandMessages = {},
): boolean {
  const outcome = reportErrors(failurePrefix, () => executeCommand(command));
  if (!outcome) return false;
  const { inverse, notices } = outcome;
  const sentences = notices.map(({ message, advice }) => `${message}${advice ? `; ${advice.message}` : ""}.`);
  if (inverse && confirmation) {
    const button = { label: confirmation.undoLabel ?? "Undo", onClick: () => runCommand(inverse) };
    toast.value = { text: sentences.join(" ") || confirmation.text, isWarning: sentences.length > 0, button };
  } else if (sentences.length) {
    toast.value = { text: sentences.join(" "), isWarning: notices.some((notice) => notice.is_warning) };
  }
  return true;
}

/** Consecutive actions with the same `undoGroup`, such as the keystrokes in one field, are one undo step. */
export function dispatch(action: Action, undoGroup = "", messages?: CommandMessages): boolean {
  return runCommand({ type: "apply", action, undo_group: undoGroup }, messages);
}

type SettingsName = "detail" | "balance" | "best" | "compare" | "book" | "dice" | "simulation";

export function updateSettings<N extends SettingsName>(name: N, changes: Partial<AppState[N]>): void {
  const settings = { [name]: { ...appState.value[name], ...changes } } as unknown as ViewSettings;
  dispatch({ type: "set_settings", settings }, `${name} ${Object.keys(changes)}`);
}

export async function openFiles(uploads: File[]): Promise<void> {
  if (!uploads.length) return;
  const failurePrefix = "That cannot be opened";
  try {
    const oversized = uploads.find((file) => file.size > MAX_UPLOAD_MEGABYTES * 2 ** 20);
    if (oversized) throw new Error(`${oversized.name} is past the limit of ${MAX_UPLOAD_MEGABYTES} MB`);
    const files = await Promise.all(uploads.map(readUpload));
    const confirmation = { text: "You have opened saved work. Yours is kept under Files.", undoLabel: "Back to mine" };
    runCommand({ type: "open_files", files }, { failurePrefix, confirmation });
  } catch (exception) {
    toast.value = { text: `${failurePrefix}: ${formatException(exception)}.`, isWarning: true };
  }
}

let isStorageFailing = false;

/** Warns when saving starts to fail, and not again until it has succeeded. */
function persistState(): void {
  const isSaved = session.persist();
  if (!isSaved && !isStorageFailing) {
    const text = "The browser cannot store this work. Save it, or make room, under Files before you close the page.";
    toast.value = { text, isWarning: true };
  }
  isStorageFailing = !isSaved;
}

export function startSession(): void {
  session = new PageSession(browserHost);
  snapshot.value = session.getSnapshot();
  reportErrors("Your saved work cannot be opened", () => session.checkRestored());
  addEventListener("pagehide", persistState);
  document.addEventListener("visibilitychange", persistState);
  // Another tab may remove the entry that holds this tab's work.
  addEventListener("storage", (event) => event.newValue === null && persistState());
  effect(() => {
    void snapshot.value;
    const timer = setTimeout(persistState, PERSIST_DEBOUNCE_MS);
    return () => clearTimeout(timer);
  });
}
