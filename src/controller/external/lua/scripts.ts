import { digest } from '../../../core/objects/json.js';
import type { KubeObject, ObjectName } from '../../../core/objects/object.js';
import type { Scripts } from '../../../core/reconcile/ports.js';
import {
  CONFIG_MAPS,
  SCRIPTS_CONFIG_MAP,
  type ScriptCall,
  type ScriptResult,
  type ScriptSources,
} from '../../../core/traffic/scripts.js';
import type { KubeClient } from '../../../kube/client.js';
import { Informer } from '../../../kube/informer.js';
import { LuaRunner } from './runner.js';

const MAX_RESULTS = 2000;
/** A script can miss its deadline because the machine was busy. */
const RETRY_FAILURE_MS = 30_000;

export interface ScriptWatchers {
  /** With no name, any Rollout may be affected. */
  onChange: (rollout?: ObjectName) => void;
  onError: (error: unknown) => void;
}

/** The scripts in the controller's ConfigMap, and their latest results. Nothing starts until a Rollout needs it. */
export class LuaScripts implements Scripts {
  readonly #informer: Informer<KubeObject & { data?: ScriptSources }>;
  readonly #runner = new LuaRunner();
  /** Oldest first. */
  readonly #results = new Map<string, ScriptResult>();
  readonly #running = new Map<string, Promise<void>>();

  constructor(
    client: KubeClient,
    namespace: string,
    private readonly watchers: ScriptWatchers,
  ) {
    this.#informer = new Informer(client, CONFIG_MAPS, {
      scope: { namespace, fieldSelector: `metadata.name=${SCRIPTS_CONFIG_MAP}` },
      onChange: () => {
        watchers.onChange();
      },
      onError: watchers.onError,
    });
  }

  async sources(): Promise<ScriptSources> {
    await this.#informer.startOrFail();
    return this.#informer.list()[0]?.data ?? {};
  }

  resultOf(call: ScriptCall): ScriptResult | undefined {
    return this.#results.get(digest(call, 32));
  }

  start(call: ScriptCall, rollout: ObjectName): void {
    const key = digest(call, 32);
    const running = this.#running.get(key) ?? this.#run(key, call, rollout);
    this.#running.set(key, running);
    void running.then(() => {
      this.watchers.onChange(rollout);
    });
  }

  stop(): void {
    this.#informer.stop();
    this.#runner.stop();
  }

  async #run(key: string, call: ScriptCall, rollout: ObjectName): Promise<void> {
    const result = await this.#runner.run(call);
    this.#running.delete(key);
    this.#results.set(key, result);
    const [oldest] = this.#results.keys();
    if (oldest && this.#results.size > MAX_RESULTS) this.#results.delete(oldest);
    if (!('error' in result)) return;
    setTimeout(() => {
      this.#results.delete(key);
      this.watchers.onChange(rollout);
    }, RETRY_FAILURE_MS).unref();
  }
}
