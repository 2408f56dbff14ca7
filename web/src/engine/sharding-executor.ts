import type { QueryInput } from "../../generated/engine";
import type { CallArgs, CallName, CallOutcome, CallResult } from "./protocol";
import { type CallExecutor, type ProgressListener, WorkerQueue } from "./worker-queue";

/** Each worker has a memory of its own, which a large scenario can fill with hundreds of megabytes. */
const MAX_WORKER_COUNT = 8;
const WORKER_COUNT = Math.min(navigator.hardwareConcurrency || 1, MAX_WORKER_COUNT);

/** These join the queue that owns a query. Each starts its worker on first use. */
const extraQueues = Array.from({ length: WORKER_COUNT - 1 }, () => new WorkerQueue());

/** Executes calls on one queue, but first computes the shards of an `answerQuery` on every core. */
export class ShardingExecutor implements CallExecutor {
  readonly #queue: WorkerQueue;

  constructor(queue: WorkerQueue) {
    this.#queue = queue;
  }

  async enqueue<N extends CallName>(
    name: N,
    args: CallArgs<N>,
    signal: AbortSignal,
    onProgress: ProgressListener,
  ): Promise<CallOutcome<CallResult<N>>> {
    if (name !== "answerQuery") return this.#queue.enqueue(name, args, signal, onProgress);
    const [input, viewport] = args as CallArgs<"answerQuery">;
    const start = await this.#queue.enqueue("startQuery", [input, viewport, WORKER_COUNT], signal, onProgress);
    if (start.kind !== "done" || typeof start.value !== "number") return start as CallOutcome<CallResult<N>>;
    const shards = await this.#computeShards(input, start.value, signal, onProgress);
    // The shards have already filled the progress bar.
    const onFinalProgress: ProgressListener = (update) => {
      if (typeof update !== "number") onProgress(update);
    };
    return this.#queue.enqueue(name, [input, viewport, shards] as CallArgs<N>, signal, onFinalProgress);
  }

  /** Each worker takes the next shard as it becomes idle. A shard that fails is left out, and redone by the answer. */
  async #computeShards(
    input: QueryInput,
    shardCount: number,
    signal: AbortSignal,
    onProgress: ProgressListener,
  ): Promise<Uint8Array[]> {
    const shards: Uint8Array[] = [];
    let nextIndex = 0;
    onProgress(0);
    const drainShards = async (queue: WorkerQueue): Promise<void> => {
      // A queue sets `onabort` on its signal, so each needs a signal of its own.
      const queueSignal = AbortSignal.any([signal]);
      while (nextIndex < shardCount && !signal.aborted) {
        const outcome = await queue.enqueue("computeShard", [input, nextIndex++, shardCount], queueSignal, onProgress);
        if (outcome.kind === "done") shards.push(outcome.value);
        onProgress(shards.length / (shardCount + 1));
      }
    };
    await Promise.all([this.#queue, ...extraQueues].map(drainShards));
    return shards;
  }
}
