import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../../core/objects/api-error.js';
import type { ScriptCall, ScriptResult } from '../../../core/traffic/scripts.js';

/** The thread keeps each run's deadline itself. This is for a thread that has gone. */
const SILENCE_MS = 30_000;
const IDLE_MS = 60_000;
const MAX_ERROR_LENGTH = 300;

export interface TimedCall extends ScriptCall {
  deadlineMs: number;
}

/** Runs scripts in a thread, which it starts when there is work. */
export class LuaRunner {
  #worker: Worker | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  /** Resolves to undefined if the script is stopped at the deadline. The caller must wait before it asks again. */
  async run({ source, input }: ScriptCall, deadlineMs: number): Promise<ScriptResult | undefined> {
    clearTimeout(this.#idleTimer);
    try {
      const worker = this.#worker ?? (await this.#start());
      worker.postMessage({ source, input, deadlineMs } satisfies TimedCall);
      const [result] = (await once(worker, 'message', { signal: AbortSignal.timeout(SILENCE_MS) })) as [ScriptResult?];
      this.#idleTimer = setTimeout(this.stop.bind(this), IDLE_MS).unref();
      return result && 'error' in result ? { error: result.error.slice(0, MAX_ERROR_LENGTH) } : result;
    } catch (error) {
      this.stop();
      return { error: messageOf(error) };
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
    const resourceLimits = { maxOldGenerationSizeMb: 64, maxYoungGenerationSizeMb: 4 };
    const worker = (this.#worker = new Worker(file, { env: {}, resourceLimits }));
    // A thread may run out of memory between two runs. With no listener, that would end the process.
    worker.on('error', () => undefined);
    await once(worker, 'message');
    return worker;
  }
}
