/** Drop-down lists of the user's files and the examples. */

import type { JSX } from "preact";
import type { Action, FileSummary } from "../../generated/engine";
import { catalogue, dispatch, getFileSummary, getFileTitle, snapshot } from "../state/session";
import { type Option, Select } from "./inputs";

/** An option whose value is the action that selecting it dispatches. */
export function createActionOption(action: Action, label: string, group?: string): Option {
  return { value: JSON.stringify(action), label, group };
}

function createFileOption({ path, title, example }: FileSummary, group?: string): Option {
  return createActionOption(
    example ? { type: "select_example", path: example } : { type: "select_file", path },
    title,
    group,
  );
}

type FilePredicate = (file: FileSummary) => boolean;

/** Lists the user's files and then the examples. An unedited copy of an example is listed only as that example. */
export function listFileOptions(isUserFileListed: FilePredicate, isExampleListed = isUserFileListed): Option[] {
  const userFiles = snapshot.value.files.filter((file) => !file.example && isUserFileListed(file));
  const getGroup = (file: FileSummary): string =>
    file.role === "scenario" ? `Examples: ${file.system ?? "own systems"}` : "Examples";
  const examples = catalogue.value.examples
    .filter(isExampleListed)
    .toSorted(
      (left, right) => Number(!left.system) - Number(!right.system) || getGroup(left).localeCompare(getGroup(right)),
    );
  return [
    ...userFiles.map((file) => createFileOption(file, "Yours")),
    ...examples.map((file) => createFileOption(file, getGroup(file))),
  ];
}

/** Returns a predicate for the files and examples that are not among `paths`. */
export function excludeSelected(paths: string[]): FilePredicate {
  const examples = paths.map((path) => getFileSummary(path)?.example);
  return (file) => (file.example ? !examples.includes(file.example) : !paths.includes(file.path));
}

interface ActionSelectProps {
  label: string;
  /** Defaults to a prompt made of `label`, for a list that adds things. */
  selected?: Option;
  options: Option[];
}

export function ActionSelect({
  label,
  selected = { value: "", label: `${label}…` },
  options,
}: ActionSelectProps): JSX.Element {
  const allOptions = options.some(({ value }) => value === selected.value) ? options : [selected, ...options];
  return (
    <Select
      isMenu
      label={label}
      value={selected.value}
      options={allOptions}
      onChange={(value) => value && dispatch(JSON.parse(value))}
    />
  );
}

export function getSelectedOption(path: string): Option {
  const file = getFileSummary(path);
  return file ? createFileOption(file) : { value: "", label: getFileTitle(path) };
}
