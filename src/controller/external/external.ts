import { setMaxListeners } from 'node:events';
import { Duration } from 'luxon';
import { messageOf } from '../../core/objects/api-error.js';
import type { ObjectName } from '../../core/objects/object.js';
import type { External } from '../../core/reconcile/ports.js';
import type { Answer, ExternalCall } from '../../core/release/external-calls.js';
import type { ControllerOptions } from '../options.js';
import type { Logger } from '../telemetry/logger.js';
import type { Metrics } from '../telemetry/metrics.js';
import { FairQueue, type Limits } from './fair-queue.js';
import { callHook } from './hook-calls.js';
import { LuaRunner } from './lua/runner.js';
import { ScriptQueue } from './lua/script-queue.js';
import { Notifier, type OnSettled } from './notifier.js';
import { SourceReader } from './sources/source-reader.js';
import type { WebhookClient } from './webhook-client.js';

/** Each kind of work has a queue of its own, so that slow hooks, say, hold up no query. */
export const LIMITS = {
  // A hook may take minutes, and costs no more than a socket meanwhile.
  hooks: { total: 512, perNamespace: 128 },
  notifications: { total: 256, perNamespace: 64 },
} satisfies Record<string, Limits>;

/** A script can miss its deadline because the machine was busy. */
const RETRY_FAILED_SCRIPT = Duration.fromObject({ seconds: 30 });

export interface ExternalParts {
  options: ControllerOptions;
  webhookClient: WebhookClient;
  metrics: Metrics;
  log: Logger;
}

/** The real sources, hooks, scripts and receivers, for one term as leader. What is under way ends with the term. */
export function createExternal({ options, webhookClient, metrics, log }: ExternalParts, term: AbortSignal): External {
  // Every request under way listens to it.
  setMaxListeners(0, term);
  const reader = new SourceReader(options.sources, term);
  const hooks = new FairQueue(LIMITS.hooks, term);
  const scripts = new ScriptQueue(() => new LuaRunner(), term);

  const onSettled: OnSettled = ({ namespace = '', name }, receiver, error) => {
    metrics.notified(error === undefined ? 'delivered' : 'dropped');
    if (error !== undefined)
      log.warn('A notification was dropped', { rollout: `${namespace}/${name}`, receiver, error });
  };
  const notifier = new Notifier(webhookClient, new FairQueue(LIMITS.notifications, term), onSettled, term);

  /** Never rejects: a failure is an answer too. Every timeout starts when the work does, after its wait in a queue. */
  async function answerTo(owner: ObjectName, call: ExternalCall): Promise<Answer> {
    switch (call.kind) {
      case 'measure':
        return { ...call, readings: await reader.read(owner, call) };
      case 'hook':
        return callHook(webhookClient, hooks, owner, call, term);
      case 'script': {
        const result = await scripts.run(owner, call).catch((error: unknown) => ({ error: messageOf(error) }));
        return { kind: 'script', result, expiresIn: 'error' in result ? RETRY_FAILED_SCRIPT : undefined };
      }
    }
  }

  return {
    presets: options.presets,
    sources: options.sources,
    notify: notifier.notify.bind(notifier),
    call: (owner, call, onAnswer) => {
      void answerTo(owner, call).then((answer) => {
        if (term.aborted) return;
        metrics.answered(answer);
        onAnswer(answer);
      });
    },
  };
}
