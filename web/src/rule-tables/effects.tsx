/** A list of effects. Each is picked from a menu, and may have an amount. */

import type { JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import type { Effect, EffectList, EffectView, NameKind, RulesView } from "../../generated/engine";
import { applyEdit, focusRequest, RulesContext } from "./context";
import { DeclareDialog, NAME_KINDS } from "./declare-dialog";
import { Menu, type MenuItem } from "./menu";
import { TextInput } from "./text-input";

const DECLARABLE_KINDS: NameKind[] = ["tally", "counter", "table", "variable"];

function listEffectItems(view: RulesView, onSelect: (effect: Effect) => void): MenuItem[] {
  return view.effect_options.map(({ group, label, effect }) => ({ group, label, onSelect: () => onSelect(effect) }));
}

function createTextEffect(text: string): Effect {
  return { kind: "text", name: "", amount: text };
}

function EffectChip({ item, index, name }: { item: EffectView; index: number; name: string }): JSX.Element {
  const { path, view, slips } = useContext(RulesContext);
  const { address, effect } = item;
  // The input keeps its meaning while it has the focus, even if its text becomes another kind of effect.
  const [editedItem, setEditedItem] = useState<EffectView>();
  const shownItem = editedItem ?? item;
  const isText = shownItem.effect.kind === "text";
  const setEffect = (effect: Effect, undoGroup?: string): void =>
    applyEdit(path, { type: "set_effect", address, effect }, undoGroup);
  const editAsText = (): void => {
    setEditedItem({ ...item, effect: createTextEffect(item.source), label: "Do", has_amount: true });
    focusRequest.value = () => address;
  };
  const replaceEffect = (picked: Effect): void => {
    const keepsAmount = picked.amount && effect.amount && effect.kind !== "text";
    setEffect(keepsAmount ? { ...picked, amount: effect.amount } : picked);
  };
  const listItems = (): MenuItem[] => [
    { label: "Remove it", onSelect: () => applyEdit(path, { type: "remove", address }) },
    ...(index ? [{ label: "Do it earlier", onSelect: () => applyEdit(path, { type: "move_up", address }) }] : []),
    { label: "Edit it as text", onSelect: editAsText },
    ...listEffectItems(view, replaceEffect),
  ];
  return (
    <li class={slips.some(({ cell }) => cell === address) ? "effect invalid" : "effect"} data-address={address}>
      <Menu class="verb" label={`${shownItem.label}, effect ${index + 1} of ${name}`} listItems={listItems}>
        {shownItem.label}
      </Menu>
      {shownItem.has_amount && (
        <span onFocusCapture={() => setEditedItem(shownItem)} onBlurCapture={() => setEditedItem(undefined)}>
          <TextInput
            variant="expression"
            address={address}
            label={`${isText ? "Text" : "Amount"} of effect ${index + 1} of ${name}`}
            text={isText ? item.source : effect.amount}
            placeholder={shownItem.effect.kind === "name" ? "1" : undefined}
            onInput={(amount) => setEffect({ ...shownItem.effect, amount }, `${path} ${address}`)}
          />
        </span>
      )}
    </li>
  );
}

/** Returns the address of the last effect of the list at `address`, if it has an input. */
function findLastAmount(view: RulesView, address: string): string | undefined {
  const owners = [...view.tables.flatMap((table) => [table, ...table.rows.items]), ...view.after.items];
  const item = owners.find(({ effects }) => effects.address === address)?.effects.items.at(-1);
  return item?.has_amount ? item.address : undefined;
}

export function Effects({ list, name }: { list: EffectList; name: string }): JSX.Element {
  const { path, view } = useContext(RulesContext);
  const [newKind, setNewKind] = useState<NameKind>();
  const focusAmount = (): void => {
    focusRequest.value = (view) => findLastAmount(view, list.address);
  };
  const addEffect = (effect: Effect): void => {
    applyEdit(path, { type: "add_effect", effects: list.address, effect });
    focusAmount();
  };
  const listItems = (): MenuItem[] => [
    ...listEffectItems(view, addEffect),
    ...DECLARABLE_KINDS.map((kind) => ({
      group: "Something else",
      label: `A new ${NAME_KINDS[kind].noun}…`,
      onSelect: () => setNewKind(kind),
    })),
    { group: "Something else", label: "Type it", onSelect: () => addEffect(createTextEffect("")) },
  ];
  return (
    <div class="effects">
      <ul>
        {list.items.map((item, index) => (
          <EffectChip key={index} item={item} index={index} name={name} />
        ))}
        <li>
          <Menu class="add" label={`Add an effect to ${name}`} listItems={listItems}>
            {list.items.length ? "+" : "+ effect"}
          </Menu>
        </li>
      </ul>
      {newKind && <DeclareDialog kind={newKind} effects={list.address} onClose={() => setNewKind(undefined)} />}
    </div>
  );
}
