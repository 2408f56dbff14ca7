import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Address } from "../../generated/engine";
import { Button } from "../components/buttons";
import { ErrorMessage } from "../components/messages";
import { applyEdit, getSlipListId, RulesContext } from "./context";

/** The slips of one row, table or declaration, each with the edits that would mend it. */
export function SlipList({ owner }: { owner: Address }): JSX.Element | null {
  const { path, slips } = useContext(RulesContext);
  const ownSlips = slips.filter((slip) => slip.owner === owner);
  if (!ownSlips.length) return null;
  return (
    <div class="slips" id={getSlipListId(owner)}>
      {ownSlips.map(({ error, fixes }, index) => (
        <div key={index}>
          <ErrorMessage error={error} />
          <div class="buttons">
            {fixes.map(({ label, edit }) => (
              <Button key={label} variant="link" onClick={() => applyEdit(path, edit)}>
                {label}
              </Button>
            ))}
          </div>
        </div>
      ))}
    </div>
  );
}
