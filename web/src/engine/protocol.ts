/** The messages between the page and a worker. */

import type * as engine from "../../generated/engine";

/** The engine functions that run in a worker. */
interface WorkerCalls {
  buildForm: { args: [engine.FormRequest]; result: engine.FormResponse };
  checkRuleTables: { args: [engine.RulesCheckRequest]; result: engine.RulesCheck };
  readListOutline: { args: [engine.QueryInput]; result: engine.ListOutline };
  resolveBalance: { args: [engine.BalanceRequest]; result: engine.BalanceSettings };
  /** Gives the answer, or else the number of shards that `answerQuery` needs. */
  startQuery: { args: [engine.QueryInput, engine.Viewport, workerCount: number]; result: engine.ViewModel | number };
  computeShard: { args: [engine.QueryInput, shardIndex: number, shardCount: number]; result: Uint8Array };
  answerQuery: { args: [engine.QueryInput, engine.Viewport, shards: Uint8Array[]]; result: engine.ViewModel };
  composeQuestion: { args: [engine.QuestionRequest]; result: engine.ComposedQuestion };
  writeSuggestedList: { args: [engine.QueryInput]; result: engine.ListContent };
  exportItem: { args: [engine.QueryInput, engine.ExportRequest]; result: engine.ExportResult };
}

export type CallName = keyof WorkerCalls;
export type CallArgs<N extends CallName> = WorkerCalls[N]["args"];
export type CallResult<N extends CallName> = WorkerCalls[N]["result"];

export type CallOutcome<T> =
  | { kind: "done"; value: T }
  | { kind: "failed"; error: engine.ErrorView }
  | { kind: "crashed"; message: string }
  | { kind: "cancelled" };

/** The completed fraction of a call, or the message of a notice. */
export type ProgressUpdate = number | string;
export type WorkerRequest = WebAssembly.Module | { name: CallName; args: unknown[] };
export type WorkerResponse = CallOutcome<unknown> | { kind: "progress"; update: ProgressUpdate };

/** The engine throws an `ErrorView` for an expected error. Any other exception is a crash. */
export function isErrorView(exception: unknown): exception is engine.ErrorView {
  return typeof exception === "object" && exception !== null && "is_input_error" in exception;
}
