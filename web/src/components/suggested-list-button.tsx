import type { JSX } from "preact";
import type { QueryChoices } from "../../generated/engine";
import type { Answer } from "../engine/use-answer";
import { appState, dispatch } from "../state/session";
import { formatException, toast } from "../state/toast";
import { Button } from "./buttons";

async function applySuggestions({ input, queue }: Answer): Promise<void> {
  if (!input) return;
  const stateBeforeCall = appState.value;
  const outcome = await queue.enqueue("writeSuggestedList", [input], new AbortController().signal, () => {});
  if (outcome.kind === "done" && appState.value === stateBeforeCall) {
    dispatch({ type: "use_suggested_list", content: outcome.value });
    return;
  }
  const cause = outcome.kind === "failed" ? formatException(outcome.error) : "the work was interrupted; try again";
  toast.value = { text: `The list has not been changed: ${cause}.`, isWarning: true };
}

/** Writes a book's suggested values into its list. */
export function SuggestedListButton({ answer, choices }: { answer: Answer; choices?: QueryChoices }): JSX.Element {
  const variable = choices?.variables.find(({ value }) => value === appState.value.book.suggest);
  return (
    <div class="buttons">
      <Button variant="primary" disabled={answer.state !== "done"} onClick={() => applySuggestions(answer)}>
        Use these {variable?.label === "DC" ? "DCs" : "values"}
      </Button>
    </div>
  );
}
