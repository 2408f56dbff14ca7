import * as engine from "../../generated/engine";
import { type CallName, isErrorView, type ProgressUpdate, type WorkerRequest, type WorkerResponse } from "./protocol";

const CALLS: Pick<typeof engine, CallName> = engine;
const PROGRESS_INTERVAL_MS = 100;

let lastProgressTime = 0;

function postResponse(response: WorkerResponse): void {
  postMessage(response);
}

function postProgress(update: ProgressUpdate): void {
  if (typeof update === "number" && performance.now() - lastProgressTime < PROGRESS_INTERVAL_MS) return;
  lastProgressTime = performance.now();
  postResponse({ kind: "progress", update });
}

addEventListener("message", ({ data }: MessageEvent<WorkerRequest>) => {
  if (!("name" in data)) {
    engine.initSync({ module: data });
    return;
  }
  lastProgressTime = performance.now();
  try {
    postResponse({ kind: "done", value: Reflect.apply(CALLS[data.name], null, [...data.args, postProgress]) });
  } catch (error) {
    postResponse(isErrorView(error) ? { kind: "failed", error } : { kind: "crashed", message: String(error) });
  }
});
