import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../../core/objects/api-error.js';
import type { ScriptCall, ScriptResult } from '../../../core/traffic/scripts.js';

const DEADLINE_MS = 1000;
const IDLE_MS = 60_000;
const MAX_ERROR_LENGTH = 300;

/** Runs scripts in a thread. Only ending the thread stops a loop around `pcall`, or a slow pattern. */
export class LuaRunner {
  #worker: Worker | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  /** The caller must wait for one result before it asks for the next. */
  async run(call: ScriptCall): Promise<ScriptResult> {
    clearTimeout(this.#idleTimer);
    try {
      const worker = this.#worker ?? (await this.#start());
      worker.postMessage(call);
      const [result] = (await once(worker, 'message', { signal: AbortSignal.timeout(DEADLINE_MS) })) as [ScriptResult];
      this.#idleTimer = setTimeout(this.stop.bind(this), IDLE_MS).unref();
      return 'error' in result ? { error: result.error.slice(0, MAX_ERROR_LENGTH) } : result;
    } catch (error) {
      this.stop();
      const timedOut = error instanceof Error && error.name === 'AbortError';
      return { error: timedOut ? `it ran for more than ${DEADLINE_MS / 1000}s` : messageOf(error) };
    }
  }

  /** Ends the thread, even one that is still starting. The next run starts another. */
  stop(): void {
    clearTimeout(this.#idleTimer);
    void this.#worker?.terminate();
    this.#worker = undefined;
  }

  async #start(): Promise<Worker> {
    // The name is mapped in package.json, because a relative path would not survive bundling.
    const file = createRequire(import.meta.url).resolve('#lua-worker');
    const worker = (this.#worker = new Worker(file, { env: {}, resourceLimits: { maxOldGenerationSizeMb: 64 } }));
    // A thread may run out of memory just after its deadline. With no listener, that would end the process.
    worker.on('error', () => undefined);
    await once(worker, 'message');
    return worker;
  }
}
