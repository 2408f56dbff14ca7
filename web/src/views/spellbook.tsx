import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type {
  ErrorView,
  FileSummary,
  Form,
  ListOutline,
  PreviewChoice,
  QueryChoices,
  WorksheetInfo,
} from "../../generated/engine";
import { Button } from "../components/buttons";
import { CasterCard } from "../components/caster-card";
import { StyleFields, updateBookExport } from "../components/export-dialog";
import { FileEditor } from "../components/file-editor";
import {
  ActionSelect,
  createActionOption,
  excludeSelected,
  getSelectedOption,
  listFileOptions,
} from "../components/file-picker";
import { useForm } from "../components/form";
import { Checkbox, Group, type Option, OrderedListEditor, SelectField, TextField } from "../components/inputs";
import { ListPicker } from "../components/list-picker";
import { matchControlError } from "../components/messages";
import { QuestionButton } from "../components/question-dialog";
import { ResultFooter } from "../components/result-footer";
import { AnswerBlocks, Charts, Notices, Results } from "../components/results";
import { RulingsButton } from "../components/rulings";
import { SplitLayout } from "../components/split-layout";
import { SuggestedListButton } from "../components/suggested-list-button";
import { getInputKey, useAnswer } from "../engine/use-answer";
import { useJob } from "../engine/use-job";
import { queues } from "../engine/worker-queue";
import { appState, catalogue, getFileSummary, snapshot, updateSettings } from "../state/session";

function toOptions(choices: PreviewChoice[]): Option[] {
  return choices.map(({ id, label, group }) => ({ value: id, label, group }));
}

function WorksheetFields({ worksheets }: { worksheets: WorksheetInfo[] }): JSX.Element {
  const readNames = worksheets.filter((worksheet) => worksheet.read).map((worksheet) => worksheet.name);
  const setRead = (name: string, isRead: boolean): void =>
    updateSettings("book", { sheets: isRead ? [...readNames, name] : readNames.filter((other) => other !== name) });
  return (
    <Group title="Worksheets" control="sheet">
      {worksheets.map(({ name, read }) => (
        <Checkbox key={name} label={name} checked={read} onChange={(isRead) => setRead(name, isRead)} />
      ))}
    </Group>
  );
}

function HeadingFields({ preview, hasError }: { preview: ListOutline["preview"]; hasError: boolean }): JSX.Element {
  const { headings } = appState.value.book;
  const [isExpanded, setIsExpanded] = useState(false);
  // An unrecognised heading is the commonest cause of an error.
  useEffect(() => {
    if (hasError) setIsExpanded(true);
  }, [hasError]);
  return (
    <Group title="Headings" control="heading">
      <details class="more" open={isExpanded} onToggle={(event) => setIsExpanded(event.currentTarget.open)}>
        <summary>What each of the {preview.headings.length} headings means</summary>
        {preview.headings.map(({ name, read_as: key, sample }) => (
          <div key={name} class="heading">
            <SelectField
              label={name}
              value={Object.hasOwn(headings, name) ? (headings[name] ?? key) : key}
              options={toOptions(preview.keys)}
              onChange={(key) => updateSettings("book", { headings: { ...headings, [name]: key } })}
            />
            <p class="hint">{sample}</p>
          </div>
        ))}
        {Object.keys(headings).length > 0 && (
          <Button variant="link" onClick={() => updateSettings("book", { headings: {} })}>
            Back to the usual meanings
          </Button>
        )}
      </details>
    </Group>
  );
}

function CasterFields({ baseForm }: { baseForm: Form | undefined }): JSX.Element {
  const { base, casters, is_party } = appState.value.book;
  const isUnselected = excludeSelected(casters);
  const isAmong =
    (paths: string[] = []) =>
    (file: FileSummary) =>
      paths.includes(file.path) && isUnselected(file);
  const options = [
    createActionOption({ type: "create_caster" }, "A new caster"),
    ...listFileOptions(isAmong(baseForm?.user_casters), isAmong(baseForm?.example_casters)),
  ];
  return (
    <Group title="Casters">
      {casters.map((path) => (
        <CasterCard
          key={path}
          path={path}
          base={base}
          removeLabel="Leave out of the book"
          onRemove={() => updateSettings("book", { casters: casters.filter((other) => other !== path) })}
        />
      ))}
      <div data-control="caster">
        <ActionSelect label="Add a caster" options={options} />
      </div>
      {casters.length > 1 && (
        <Checkbox
          label="They are one party, and each casts the spell"
          checked={is_party}
          onChange={(is_party) => updateSettings("book", { is_party })}
        />
      )}
    </Group>
  );
}

function SuggestionFields({
  choices: { variables, measures },
  error,
}: {
  choices: QueryChoices;
  error: ErrorView | undefined;
}): JSX.Element {
  const { suggest, measure, target } = appState.value.book;
  const getDefaultGoal = (value: string | undefined) => ({
    measure: value ?? "",
    target: measures.find((choice) => choice.value === value)?.example ?? "",
  });
  const selectKey = (key: string): void =>
    updateSettings("book", { suggest: key, ...(measure ? {} : getDefaultGoal(measures[0]?.value)) });
  return (
    <Group title="Balance">
      <SelectField
        label="Suggest each spell’s"
        control="vary"
        value={suggest}
        options={[{ value: "", label: "Nothing" }, ...variables]}
        onChange={selectKey}
      />
      {suggest && (
        <>
          <SelectField
            label="So that"
            control="measure"
            value={measure}
            options={measures}
            onChange={(value) => updateSettings("book", getDefaultGoal(value))}
          />
          <TextField
            label="Comes closest to"
            control="target"
            value={target}
            placeholder="each spell’s own target"
            error={matchControlError(error, "target")}
            onChange={(target) => updateSettings("book", { target })}
          />
        </>
      )}
    </Group>
  );
}

interface ColumnFieldsProps {
  outline: ListOutline;
  isCurrent: boolean;
  /** The default columns that the table omits. Editing the defaults must not request them. */
  blankColumns?: string[];
  choices: QueryChoices | undefined;
}

function ColumnFields({ outline, isCurrent, blankColumns = [], choices }: ColumnFieldsProps): JSX.Element {
  const { base, columns } = appState.value.book;
  const chosenColumns = isCurrent ? outline.columns : columns;
  const shownColumns = columns.length ? chosenColumns : outline.columns.filter((id) => !blankColumns.includes(id));
  return (
    <Group title="Columns" control="column">
      <OrderedListEditor
        itemName="column"
        values={shownColumns}
        options={toOptions(outline.preview.columns)}
        onChange={(columns) => updateSettings("book", { columns })}
      />
      <QuestionButton
        paths={[base]}
        choices={choices}
        onAdd={(measure) => updateSettings("book", { columns: [...shownColumns, measure] })}
      />{" "}
      {columns.length > 0 && (
        <Button variant="link" onClick={() => updateSettings("book", { columns: [] })}>
          Back to the usual columns
        </Button>
      )}
    </Group>
  );
}

/** Lists each built-in system once, then the user's scripts and the example scripts, then any further bases. */
function SystemPicker(): JSX.Element {
  const { base } = appState.value.book;
  const { systems } = catalogue.value;
  const systemOptions = systems.map(({ value, label }) =>
    createActionOption({ type: "select_book_system", system: value }, label, "Built in"),
  );
  const baseFile = getFileSummary(base);
  const bases = snapshot.value.files.filter(({ role }) => role === "base");
  const isAlternativeBase = (file: FileSummary): boolean =>
    file.role === "base" && bases.some((other) => other.path !== file.path && other.system === file.system);
  const isScripted = (file: FileSummary): boolean => file.role !== "script" && file.script !== null;
  const options = [
    ...systemOptions,
    ...listFileOptions((file) => isScripted(file) || isAlternativeBase(file), isScripted),
  ];
  const systemOption =
    baseFile?.role === "base" ? systemOptions.find(({ label }) => label === baseFile.system) : undefined;
  const fileOption = getSelectedOption(base);
  const selected = options.some(({ value }) => value === fileOption.value) ? fileOption : (systemOption ?? fileOption);
  return <ActionSelect label="System" selected={selected} options={options} />;
}

export function SpellbookView(): JSX.Element {
  const { book } = appState.value;
  const subject = `${book.list} ${book.base}`;
  const answer = useAnswer({ type: "book", settings: book }, { subject });
  const baseForm = useForm(book.base, { kind: "base" });
  const outlineJob = useJob(queues.auxiliary, "readListOutline", answer.input && [answer.input], {
    subject,
    argsKey: getInputKey(answer.input),
  });
  const outline = outlineJob.value;
  const settings = (
    <div data-state={outlineJob.state}>
      <ListPicker />
      <Group title="System">
        <div class="bar">
          <SystemPicker />
          <RulingsButton path={book.base} />
        </div>
        <details class="caster">
          <summary>What all the spells share</summary>
          <FileEditor fileForm={baseForm} />
        </details>
      </Group>
      {outline && outline.preview.worksheets.length > 1 && <WorksheetFields worksheets={outline.preview.worksheets} />}
      {outline && <HeadingFields preview={outline.preview} hasError={answer.state === "failed"} />}
      <CasterFields baseForm={baseForm.form} />
      {baseForm.form && <SuggestionFields choices={baseForm.form.choices} error={answer.error} />}
      {outline && (
        <ColumnFields
          outline={outline}
          isCurrent={outlineJob.state === "done"}
          blankColumns={answer.value?.blank_columns}
          choices={baseForm.form?.choices}
        />
      )}
      <Group title="In print">
        <StyleFields settings={book.export} onChange={updateBookExport} />
      </Group>
    </div>
  );
  return (
    <SplitLayout settings={settings} answer={answer}>
      <Results answer={answer} fileForm={baseForm}>
        <Notices answer={answer} />
        {book.suggest && <SuggestedListButton answer={answer} choices={baseForm.form?.choices} />}
        <AnswerBlocks answer={answer} />
        <Charts answer={answer} />
      </Results>
      <ResultFooter answer={answer} />
    </SplitLayout>
  );
}
