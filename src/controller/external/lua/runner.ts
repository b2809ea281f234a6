import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../../core/objects/api-error.js';
import type { ScriptCall, ScriptResult } from '../../../core/traffic/scripts.js';

/** The same from this file and from the bundle. */
const WORKER_FILE = new URL(
  import.meta.url.replace(/\/(controller|controller\/external\/lua)\/[^/]+$/, '/controller/external/lua/worker.js'),
);
const DEADLINE_MS = 1000;
const IDLE_MS = 60_000;
const MAX_ERROR_LENGTH = 300;

/** Runs scripts one at a time in a thread. Only ending the thread stops a loop around `pcall`, or a slow pattern. */
export class LuaRunner {
  #worker: Worker | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  #idle: NodeJS.Timeout | undefined;

  run(call: ScriptCall): Promise<ScriptResult> {
    const result = this.#turn.then(() => this.#run(call));
    this.#turn = result;
    return result;
  }

  stop(): void {
    clearTimeout(this.#idle);
    void this.#worker?.terminate();
    this.#worker = undefined;
  }

  async #run(call: ScriptCall): Promise<ScriptResult> {
    clearTimeout(this.#idle);
    try {
      const worker = (this.#worker ??= await this.#start());
      worker.postMessage(call);
      const [result] = (await once(worker, 'message', { signal: AbortSignal.timeout(DEADLINE_MS) })) as [ScriptResult];
      this.#idle = setTimeout(this.stop.bind(this), IDLE_MS).unref();
      return 'error' in result ? { error: result.error.slice(0, MAX_ERROR_LENGTH) } : result;
    } catch (error) {
      this.stop();
      return {
        error:
          error instanceof Error && error.name === 'AbortError'
            ? `it ran for more than ${DEADLINE_MS / 1000}s`
            : messageOf(error),
      };
    }
  }

  async #start(): Promise<Worker> {
    const worker = new Worker(WORKER_FILE, {
      env: {},
      resourceLimits: { maxOldGenerationSizeMb: 64 },
    });
    await once(worker, 'message');
    return worker;
  }
}
