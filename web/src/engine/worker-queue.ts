import { engineModule } from "./load";
import type { CallArgs, CallName, CallOutcome, CallResult, ProgressUpdate, WorkerResponse } from "./protocol";
import EngineWorker from "./worker?worker&inline";

/** An aborted call may run until this long after its start, which often avoids restarting the worker. */
const GRACE_PERIOD_MS = 120;

export type ProgressListener = (update: ProgressUpdate) => void;

export interface CallExecutor {
  enqueue<N extends CallName>(
    name: N,
    args: CallArgs<N>,
    signal: AbortSignal,
    onProgress: ProgressListener,
  ): Promise<CallOutcome<CallResult<N>>>;
}

/**
 * A worker that executes calls in order. A `file://` page cannot share memory with a worker, so a call is cancelled by
 * terminating the worker and starting another.
 */
export class WorkerQueue implements CallExecutor {
  #worker: Promise<Worker> | undefined;
  #lastCall: Promise<unknown> = Promise.resolve();

  enqueue<N extends CallName>(
    name: N,
    args: CallArgs<N>,
    signal: AbortSignal,
    onProgress: ProgressListener,
  ): Promise<CallOutcome<CallResult<N>>> {
    const outcome = this.#lastCall.then(() => this.#execute(name, args, signal, onProgress));
    this.#lastCall = outcome;
    return outcome as Promise<CallOutcome<CallResult<N>>>;
  }

  /** Starts the worker if it is not running. It boots while the engine compiles. */
  ensureWorker(): Promise<Worker> {
    if (!this.#worker) {
      const worker = new EngineWorker();
      this.#worker = engineModule.then((module) => {
        worker.postMessage(module);
        return worker;
      });
    }
    return this.#worker;
  }

  async #execute(
    name: CallName,
    args: unknown[],
    signal: AbortSignal,
    onProgress: ProgressListener,
  ): Promise<CallOutcome<unknown>> {
    const worker = await this.ensureWorker();
    if (signal.aborted) return { kind: "cancelled" };
    const graceDeadline = performance.now() + GRACE_PERIOD_MS;
    return new Promise((resolve) => {
      let timer: number | undefined;
      const finishCall = (outcome: CallOutcome<unknown>): void => {
        clearTimeout(timer);
        signal.onabort = worker.onmessage = worker.onerror = null;
        if (outcome.kind === "cancelled" || outcome.kind === "crashed") {
          worker.terminate();
          this.#worker = undefined;
          void this.ensureWorker();
        }
        resolve(outcome);
      };
      signal.onabort = () => {
        timer = window.setTimeout(() => finishCall({ kind: "cancelled" }), graceDeadline - performance.now());
      };
      worker.onmessage = ({ data }: MessageEvent<WorkerResponse>) =>
        data.kind === "progress" ? onProgress(data.update) : finishCall(data);
      worker.onerror = (event) => finishCall({ kind: "crashed", message: event.message });
      worker.postMessage({ name, args });
    });
  }
}

/** Each kind of call has a separate queue, so that none waits behind a slower kind. */
export const queues = {
  forms: new WorkerQueue(),
  primary: new WorkerQueue(),
  background: new WorkerQueue(),
  auxiliary: new WorkerQueue(),
};
