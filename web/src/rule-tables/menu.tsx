import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { Select } from "../components/inputs";

export interface MenuItem {
  label: string;
  group?: string;
  onSelect(): void;
}

interface MenuProps {
  label: string;
  class: string;
  /** Called only while the menu has the focus or the pointer, since a long table has hundreds of menus. */
  listItems(): MenuItem[];
  children: ComponentChildren;
}

/** A native list of actions, laid transparently over its caption. */
export function Menu({ label, class: className, listItems, children }: MenuProps): JSX.Element {
  const [isActive, setIsActive] = useState(false);
  const items = isActive ? listItems() : [];
  const options = items.map(({ label, group }, index) => ({ value: String(index), label, group }));
  return (
    <span
      class={`menu ${className}`}
      onPointerEnter={() => setIsActive(true)}
      onFocusCapture={() => setIsActive(true)}
      onBlurCapture={({ currentTarget }) => setIsActive(currentTarget.matches(":hover"))}
    >
      <span aria-hidden="true">{children}</span>
      <Select
        isMenu
        label={label}
        value=""
        options={[{ value: "", label: "Choose…" }, ...options]}
        onChange={(index) => index && items[Number(index)]?.onSelect()}
      />
    </span>
  );
}
