import { useMemo } from "preact/hooks";
import type { Query, QueryInput, ViewModel } from "../../generated/engine";
import { allLists, appState, currentList, listChecksum, snapshot } from "../state/session";
import { viewport } from "../state/viewport";
import { ShardingExecutor } from "./sharding-executor";
import { type Job, type JobOptions, useJob } from "./use-job";
import { queues, type WorkerQueue } from "./worker-queue";

/** The full query waits this long after its preview, in case the user is still typing. */
const DEBOUNCE_MS = 350;

/** A job that answers a query. The worker of `queue` caches the response, so exports go to the same queue. */
export interface Answer extends Job<ViewModel> {
  input: QueryInput | undefined;
  queue: WorkerQueue;
}

export interface StagedAnswer {
  preview: Answer;
  full: Answer;
  /** `full` if it is current, otherwise `preview`. */
  latest: Answer;
}

export function createQueryInput(query: Query): QueryInput {
  const { files, simulation, parties, documents } = appState.value;
  const attachments = query.type === "document" ? { ...allLists.value, [query.name]: documents[query.name] } : {};
  return {
    query,
    files,
    simulation,
    list: query.type === "book" ? currentList.value : null,
    party: ("path" in query && parties[query.path]) || [],
    attachments: attachments as QueryInput["attachments"],
  };
}

/** Returns a string that changes with `input`, without serialising a list of several megabytes. */
export function getInputKey(input: QueryInput | undefined): string {
  const attachments = input?.query.type === "document" && [snapshot.value.lists, input.attachments[input.query.name]];
  return JSON.stringify({ ...input, list: input?.list && listChecksum.value, attachments });
}

/** A change of viewport only redraws a finished answer. It never restarts a running or cancelled one. */
export function useAnswer(query: Query | undefined, options: JobOptions & { queue?: WorkerQueue } = {}): Answer {
  const queue = options.queue ?? queues.primary;
  const input = query && createQueryInput(query);
  const argsKey = getInputKey(input);
  const initialViewport = useMemo(() => viewport.peek(), [argsKey]);
  const job = useJob(new ShardingExecutor(queue), "answerQuery", input && [input, initialViewport, []], {
    ...options,
    argsKey,
  });

  const hasCharts = job.state === "done" && Boolean(job.value?.charts.length);
  const needsRedraw = input && hasCharts && viewport.value !== initialViewport;
  const redraw = useJob(queue, "answerQuery", needsRedraw ? [input, viewport.value, []] : undefined, {
    subject: argsKey,
    argsKey: JSON.stringify(viewport.value),
  });
  return { ...job, value: (needsRedraw && redraw.value) || job.value, input, queue };
}

/** Runs the fast preview of a query, and then the full query. */
export function useStagedAnswer(createQuery: (isPreview: boolean) => Query, subject: string): StagedAnswer {
  const preview = useAnswer(createQuery(true), { subject });
  const fullQuery = preview.state === "done" ? createQuery(false) : undefined;
  const full = useAnswer(fullQuery, { subject, queue: queues.background, debounceMs: DEBOUNCE_MS });
  return { preview, full, latest: full.state === "done" ? full : preview };
}
