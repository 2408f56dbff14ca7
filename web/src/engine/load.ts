import init from "../../generated/engine";
import { decodeBase85 } from "./base85";

/** The compiled engine, which every worker instantiates. */
export const engineModule: Promise<WebAssembly.Module> = compileEngine();

/** Instantiates the engine on the main thread. */
export async function loadEngine(): Promise<void> {
  await init({ module_or_path: await engineModule });
}

/** Decompresses and compiles the engine that is embedded in the page. */
async function compileEngine(): Promise<WebAssembly.Module> {
  const element = document.getElementById("engine");
  const chunks = decodeBase85(element?.textContent ?? "");
  element?.remove();
  const compressed = new ReadableStream<BufferSource>({
    pull(controller): void {
      const { done, value } = chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
  const stream = compressed.pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(stream, { headers: { "Content-Type": "application/wasm" } }));
}
