import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { View } from "../generated/engine";
import { Button, IconButton } from "./components/buttons";
import { openDialogCount, Toast } from "./components/dialog";
import { ExportDialog, pendingExport } from "./components/export-dialog";
import { FilesDialog, FileTextDialog } from "./components/files-dialog";
import { copyLink } from "./state/links";
import { dialogFilePath } from "./state/reveal";
import { appState, catalogue, dispatch, openFiles, runCommand, snapshot } from "./state/session";
import { isDark, toggleTheme } from "./state/viewport";
import { BalanceView } from "./views/balance";
import { BestPlayView } from "./views/best-play";
import { CompareView } from "./views/compare";
import { CustomSystemView } from "./views/custom-system";
import { DiceView } from "./views/dice";
import { DocumentView } from "./views/document";
import { SpellView } from "./views/spell";
import { SpellbookView } from "./views/spellbook";

const VIEWS: Record<View, { label: string; Component: () => JSX.Element }> = {
  spell: { label: "Spell", Component: SpellView },
  balance: { label: "Balance", Component: BalanceView },
  best: { label: "Best play", Component: BestPlayView },
  compare: { label: "Compare", Component: CompareView },
  book: { label: "Spellbook", Component: SpellbookView },
  own: { label: "Own system", Component: CustomSystemView },
  dice: { label: "Dice", Component: DiceView },
  document: { label: "Document", Component: DocumentView },
};

function Header(): JSX.Element {
  const [showsFiles, setShowsFiles] = useState(false);
  return (
    <header>
      <h1 title={`Version ${catalogue.value.version}`}>spellodds</h1>
      <nav aria-label="Views">
        {(Object.keys(VIEWS) as View[]).map((view) => (
          <button
            key={view}
            type="button"
            aria-current={view === appState.value.view ? "page" : undefined}
            data-control={view === "book" ? "book" : undefined}
            onClick={() => dispatch({ type: "visit", view })}
          >
            {VIEWS[view].label}
          </button>
        ))}
      </nav>
      <div class="tools">
        <IconButton
          icon="undo"
          label="Undo the last change"
          disabled={!snapshot.value.can_undo}
          onClick={() => runCommand({ type: "undo" })}
        />
        <IconButton
          icon="redo"
          label="Redo"
          disabled={!snapshot.value.can_redo}
          onClick={() => runCommand({ type: "redo" })}
        />
        <IconButton icon="theme" label={isDark.value ? "Light theme" : "Dark theme"} onClick={toggleTheme} />
        <Button onClick={() => setShowsFiles(true)}>Files</Button>
        <Button variant="primary" onClick={() => copyLink(true)}>
          Copy link
        </Button>
      </div>
      {showsFiles && <FilesDialog onClose={() => setShowsFiles(false)} />}
    </header>
  );
}

function handleUndoShortcut(event: KeyboardEvent): void {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
  // Behind a dialog the change would be invisible, so its inputs keep the browser's undo. The file editor has none.
  if (openDialogCount.value > 0 && !dialogFilePath.value) return;
  event.preventDefault();
  runCommand({ type: key === "y" || event.shiftKey ? "redo" : "undo" });
}

function handleFileDrag(event: DragEvent): void {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "drop") void openFiles([...event.dataTransfer.files]);
}

addEventListener("keydown", handleUndoShortcut);
addEventListener("dragover", handleFileDrag, { capture: true });
addEventListener("drop", handleFileDrag, { capture: true });

export function App(): JSX.Element {
  const { Component } = VIEWS[appState.value.view];
  return (
    <>
      <Header />
      <Component />
      {pendingExport.value && <ExportDialog request={pendingExport.value} />}
      {dialogFilePath.value && <FileTextDialog path={dialogFilePath.value} />}
      {openDialogCount.value === 0 && <Toast />}
    </>
  );
}
