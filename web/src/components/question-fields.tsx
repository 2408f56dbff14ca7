/** The lists from which a question is put together. */

import type { JSX } from "preact";
import type { ClauseForm, ConditionForm, QueryChoices, QuestionForm } from "../../generated/engine";
import { Button, IconButton } from "./buttons";
import { type Option, SegmentedControl, Select, SelectField } from "./inputs";

const KINDS: Option<QuestionForm["kind"]>[] = [
  { value: "chance", label: "The chance that" },
  { value: "amount", label: "How many" },
  { value: "cause", label: "A cause of Doom" },
];
const RELATIONS: Option<ClauseForm["relation"]>[] = [
  { value: "at_least", label: "at least" },
  { value: "at_most", label: "at most" },
  { value: "exactly", label: "exactly" },
  { value: "none", label: "none" },
];
const JOINERS: Option<ConditionForm["joiner"]>[] = [
  { value: "and", label: "All of these" },
  { value: "or", label: "Any of these" },
];
const DERIVED_TALLIES = [
  { value: "castings", label: "Castings with…", group: "Count" },
  { value: "days", label: "Days with…", group: "Count" },
  { value: "streak", label: "The longest run of castings with…", group: "Count" },
];
const STATISTICS = [
  { value: "mean", label: "On average" },
  { value: "per_casting", label: "Per casting" },
  { value: "chance", label: "The chance of any" },
  ...[2, 3, 4, 5].map((count) => ({ value: `at_least.${count}`, label: `The chance of ${count} or more` })),
  { value: "p5", label: "A low case (5th percentile)" },
  { value: "p50", label: "The median" },
  { value: "p95", label: "A high case (95th percentile)" },
];
const LINKS = [
  { value: "", label: "In every trial" },
  { value: "given", label: "Only in trials with…" },
  { value: "before", label: "Before…" },
];

function createClause(tally = ""): ClauseForm {
  return { tally, relation: "at_least", count: 1 };
}

/** Returns a question that has an answer: the first tally, and none of the second. */
export function createQuestionForm({ tallies: [first, second], causes }: QueryChoices): QuestionForm {
  const clauses = [createClause(first?.value)];
  if (second) clauses.push({ ...createClause(second.value), relation: "none" });
  return {
    kind: "chance",
    subject: { joiner: "and", clauses },
    amount: { tally: first?.value ?? "", derived: null, statistic: "mean" },
    cause: causes[0]?.value ?? "",
    link: null,
    other: { joiner: "and", clauses: [createClause((second ?? first)?.value)] },
  };
}

interface ConditionProps {
  label: string;
  condition: ConditionForm;
  tallies: Option[];
  onChange(condition: ConditionForm): void;
}

function ConditionFields({ label, condition, tallies, onChange }: ConditionProps): JSX.Element {
  const { clauses, joiner } = condition;
  const replaceClause = (index: number, ...replacement: ClauseForm[]): void =>
    onChange({ joiner, clauses: clauses.toSpliced(index, 1, ...replacement) });
  const unusedTally = tallies.find(({ value }) => clauses.every(({ tally }) => tally !== value)) ?? tallies[0];
  return (
    <fieldset class="condition" aria-label={label}>
      {clauses.length > 1 && (
        <SegmentedControl
          label={`${label}: joined by`}
          value={joiner}
          options={JOINERS}
          onChange={(joiner) => onChange({ joiner, clauses })}
        />
      )}
      {clauses.map((clause, index) => (
        <div key={index} class="clause">
          <Select
            label={`${label}: tally ${index + 1}`}
            value={clause.tally}
            options={tallies}
            onChange={(tally) => replaceClause(index, { ...clause, tally })}
          />
          <Select
            label={`${label}: comparison ${index + 1}`}
            value={clause.relation}
            options={RELATIONS}
            onChange={(relation) => replaceClause(index, { ...clause, relation })}
          />
          <input
            type="number"
            min={0}
            aria-label={`${label}: count ${index + 1}`}
            hidden={clause.relation === "none"}
            value={clause.count}
            onInput={({ currentTarget: input }) =>
              input.value && input.validity.valid && replaceClause(index, { ...clause, count: input.valueAsNumber })
            }
          />
          <IconButton
            icon="remove"
            label={`${label}: remove part ${index + 1}`}
            disabled={clauses.length === 1}
            onClick={() => replaceClause(index)}
          />
        </div>
      ))}
      <Button
        variant="link"
        label={`${label}: add a part`}
        onClick={() => replaceClause(clauses.length, createClause(unusedTally?.value))}
      >
        + Add a part
      </Button>
    </fieldset>
  );
}

interface QuestionFieldsProps {
  form: QuestionForm;
  choices: QueryChoices;
  onChange(form: QuestionForm): void;
}

function AmountFields({ form, choices, onChange }: QuestionFieldsProps): JSX.Element {
  const { amount } = form;
  const selectCounted = (value: string): void => {
    const isDerived = DERIVED_TALLIES.some((option) => option.value === value);
    const changes = isDerived ? { derived: value as typeof amount.derived } : { derived: null, tally: value };
    onChange({ ...form, amount: { ...amount, ...changes } });
  };
  return (
    <>
      <SelectField
        label="Figure"
        value={amount.statistic}
        options={STATISTICS}
        onChange={(statistic) => onChange({ ...form, amount: { ...amount, statistic } })}
      />
      <SelectField
        label="Of"
        value={amount.derived ?? amount.tally}
        options={[...DERIVED_TALLIES, ...choices.tallies.map((tally) => ({ ...tally, group: "Tally" }))]}
        onChange={selectCounted}
      />
    </>
  );
}

export function QuestionFields(props: QuestionFieldsProps): JSX.Element {
  const { form, choices, onChange } = props;
  const { tallies, causes } = choices;
  const selectKind = (kind: QuestionForm["kind"]): void => onChange({ ...form, kind, link: null });
  return (
    <>
      <SegmentedControl
        label="Kind of question"
        value={form.kind}
        options={KINDS.filter(({ value }) => value !== "cause" || causes.length > 0)}
        onChange={selectKind}
      />
      {form.kind === "amount" && <AmountFields {...props} />}
      {(form.kind === "chance" || (form.kind === "amount" && form.amount.derived)) && (
        <ConditionFields
          label="Condition"
          condition={form.subject}
          tallies={tallies}
          onChange={(subject) => onChange({ ...form, subject })}
        />
      )}
      {form.kind === "cause" ? (
        <SelectField
          label="Cause"
          value={form.cause}
          options={causes}
          onChange={(cause) => onChange({ ...form, cause })}
        />
      ) : (
        <SelectField
          label="When"
          value={form.link ?? ""}
          options={LINKS.filter(({ value }) => value !== "before" || form.kind === "chance")}
          onChange={(link) => onChange({ ...form, link: (link || null) as QuestionForm["link"] })}
        />
      )}
      {form.link && (
        <ConditionFields
          label="Second condition"
          condition={form.other}
          tallies={tallies}
          onChange={(other) => onChange({ ...form, other })}
        />
      )}
    </>
  );
}
