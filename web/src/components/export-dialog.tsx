/** The dialog that copies or downloads a table, a chart or a report. Each of those has separate settings. */

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ExportItem, ExportOption, ExportResult, ExportSettings, Query, QueryInput } from "../../generated/engine";
import { getInputKey } from "../engine/use-answer";
import { useJob } from "../engine/use-job";
import type { WorkerQueue } from "../engine/worker-queue";
import { downloadContent, downloadFile, rasterizeSvg, toDataUrl } from "../file-io";
import { appState, catalogue, dispatch, updateSettings } from "../state/session";
import { copyToClipboard } from "../state/toast";
import { Button } from "./buttons";
import { Dialog } from "./dialog";
import { Checkbox, SegmentedControl, SelectField, TextField } from "./inputs";
import { JobStatus } from "./job-status";
import { ErrorMessage } from "./messages";

const MAX_PREVIEW_LENGTH = 20_000;
const LIVE_REGION_HELP =
  "Paste it into your document. Its comments hold the command, so Document can bring its figures up to date.";
const DECIMALS = [{ value: "", label: "As usual" }, ...["0", "1", "2", "3"].map((value) => ({ value, label: value }))];
const FOOTNOTES = [
  { value: "", label: "Full" },
  { value: "short", label: "Short" },
  { value: "none", label: "None" },
];
const THEMES = [
  { value: "colour", label: "Colour" },
  { value: "greyscale", label: "Greyscale" },
];

export interface PendingExport {
  input: QueryInput;
  queue: WorkerQueue;
  item: ExportItem;
}

export const pendingExport = signal<PendingExport | undefined>(undefined);

type SettingsUpdater = (changes: Partial<ExportSettings>) => void;

export function updateBookExport(changes: Partial<ExportSettings>): void {
  updateSettings("book", { export: { ...appState.value.book.export, ...changes } });
}

function getSubject(query: Query): string {
  if (query.type === "book") return query.settings.list;
  return "path" in query ? query.path : query.type;
}

/** The book's table is shown as it will be printed, so its export shares the settings of that view. */
function bindSettings({ input: { query }, item }: PendingExport): [ExportSettings, SettingsUpdater] {
  const { book, exports, export_defaults } = appState.value;
  if (query.type === "book" && (item.kind === "report" || (item.kind === "table" && item.index === 0))) {
    return [{ ...book.export, format: book.export.format || export_defaults.format }, updateBookExport];
  }
  const subject = getSubject(query);
  const variant = query.type === "balance" ? query.settings.job : query.type === "distribution" ? query.tally : "";
  const itemKey = [query.type, variant, ...Object.values(item)].join(" ");
  const settings = exports[subject]?.[itemKey] ?? export_defaults;
  const update: SettingsUpdater = (changes) =>
    dispatch(
      { type: "set_export_settings", subject, item: itemKey, settings: { ...settings, ...changes } },
      `${itemKey} ${Object.keys(changes)}`,
    );
  return [settings, update];
}

interface StyleFieldsProps {
  settings: ExportSettings;
  /** The options to show. Defaults to all of them. */
  options?: ExportOption[];
  onChange: SettingsUpdater;
}

export function StyleFields({ settings, options, onChange }: StyleFieldsProps): JSX.Element {
  const isShown = (option: ExportOption): boolean => options?.includes(option) ?? true;
  return (
    <>
      {isShown("title") && (
        <TextField
          label="Title"
          value={settings.title}
          placeholder="its own"
          onChange={(title) => onChange({ title })}
        />
      )}
      {isShown("decimals") && (
        <SelectField
          label="Decimal places"
          value={String(settings.decimals ?? "")}
          options={DECIMALS}
          onChange={(value) => onChange({ decimals: value ? Number(value) : null })}
        />
      )}
      {isShown("notes") && (
        <SelectField
          label="Footnote"
          value={settings.notes}
          options={FOOTNOTES}
          onChange={(notes) => onChange({ notes })}
        />
      )}
      {isShown("odds") && (
        <Checkbox label="Chances as “1 in N”" checked={settings.odds} onChange={(odds) => onChange({ odds })} />
      )}
    </>
  );
}

function Preview({ result: { text }, isChart }: { result: ExportResult; isChart: boolean }): JSX.Element {
  if (text === null) return <p class="hint">This format is not text, so download it to see it.</p>;
  const truncated = text.length > MAX_PREVIEW_LENGTH ? `${text.slice(0, MAX_PREVIEW_LENGTH)}…` : text;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
    <section class="preview" aria-label="Preview" tabIndex={0}>
      {isChart ? <img src={toDataUrl(text)} alt="The chart as it will be saved" /> : <pre>{truncated}</pre>}
    </section>
  );
}

function closeDialog(): void {
  pendingExport.value = undefined;
}

async function downloadPng({ file, text }: ExportResult): Promise<void> {
  downloadContent(file.name.replace(/svg$/, "png"), await rasterizeSvg(text ?? ""));
}

export function ExportDialog({ request }: { request: PendingExport }): JSX.Element {
  const { input, queue, item } = request;
  const [storedSettings, update] = bindSettings(request);
  const isFigure = input.query.type === "figure";
  const [isLive, setIsLive] = useState(isFigure);
  const formats = catalogue.value.formats.filter(
    ({ value }) => !isLive || catalogue.value.live_formats.includes(value),
  );
  const format = formats.find(({ value }) => value === storedSettings.format) ?? formats[0];
  const settings = { ...storedSettings, format: format?.value ?? "" };
  const isChart = item.kind === "chart" && !isLive;
  const job = useJob(queue, "exportItem", [input, { item, settings, is_live: isLive }], {
    argsKey: JSON.stringify([getInputKey(input), item, settings, isLive]),
  });
  const result = job.state === "done" ? job.value : undefined;
  const copyText = (): Promise<void> =>
    copyToClipboard(result?.text ?? "", { text: "Copied, and ready to paste." }).then(closeDialog);
  const title = isChart ? "Download this chart" : `Copy or download this ${item.kind}`;
  return (
    <Dialog title={isLive ? "Copy as a live region" : title} onClose={closeDialog}>
      <div class="export">
        <div>
          {isChart ? (
            <>
              <SegmentedControl
                label="Inks"
                value={settings.greyscale ? "greyscale" : "colour"}
                options={THEMES}
                onChange={(theme) => update({ greyscale: theme === "greyscale" })}
              />
              <TextField
                label="Width"
                value={settings.width}
                placeholder="170mm"
                help="85mm or 3.3in fits one column."
                onChange={(width) => update({ width })}
              />
            </>
          ) : (
            <>
              <SelectField
                label="Format"
                value={settings.format}
                options={formats}
                onChange={(format) => update({ format })}
              />
              <p class="hint">{isLive ? LIVE_REGION_HELP : format?.help}</p>
            </>
          )}
          <StyleFields settings={settings} options={job.value?.effective_options ?? ["title"]} onChange={update} />
          <div class="buttons">
            {!isChart && (
              <Button variant="primary" disabled={!result?.text} onClick={copyText}>
                Copy
              </Button>
            )}
            <Button
              variant={isChart ? "primary" : "secondary"}
              disabled={!result}
              onClick={() => result && downloadFile(result.file)}
            >
              {isChart ? "Download SVG" : "Download"}
            </Button>
            {isChart && (
              <Button disabled={!result} onClick={() => result && downloadPng(result)}>
                Download PNG
              </Button>
            )}
          </div>
          {!isFigure && (
            <Button variant="link" onClick={() => setIsLive(!isLive)}>
              {isLive ? `Back to the plain ${item.kind}` : "Copy as a live region"}
            </Button>
          )}
          <JobStatus job={job} />
          {job.error && <ErrorMessage error={job.error} />}
        </div>
        <div class={result ? undefined : "stale"}>
          {job.value && <Preview result={job.value} isChart={isChart} />}
          <p class="footnote">
            <code>{job.value?.command}</code>
          </p>
        </div>
      </div>
    </Dialog>
  );
}
