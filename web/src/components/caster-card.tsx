/** A caster's name, which unfolds into their form. */

import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { requestedSpan } from "../state/reveal";
import { getFileTitle } from "../state/session";
import { Button } from "./buttons";
import { FileEditor } from "./file-editor";
import { useForm } from "./form";

interface CasterCardProps {
  path: string;
  /** The scenario or base that the caster is merged over. */
  base: string;
  removeLabel: string;
  onRemove(): void;
}

function CasterEditor({ path, base, removeLabel, onRemove }: CasterCardProps): JSX.Element {
  return (
    <FileEditor fileForm={useForm(path, { kind: "caster", base })}>
      <Button variant="link" onClick={onRemove}>
        {removeLabel}
      </Button>
    </FileEditor>
  );
}

export function CasterCard(props: CasterCardProps): JSX.Element {
  const [isExpanded, setIsExpanded] = useState(false);
  const isRequested = requestedSpan.value?.path === props.path;
  useLayoutEffect(() => {
    if (isRequested) setIsExpanded(true);
  }, [isRequested]);
  return (
    <details class="caster card" open={isExpanded} onToggle={(event) => setIsExpanded(event.currentTarget.open)}>
      <summary>{getFileTitle(props.path)}</summary>
      {isExpanded && <CasterEditor {...props} />}
    </details>
  );
}
