import { setMaxListeners } from 'node:events';
import type { External } from '../../core/reconcile/ports.js';
import type { ControllerOptions } from '../options.js';
import type { ExternalMetrics } from '../telemetry/external-metrics.js';
import type { Logger } from '../telemetry/logger.js';
import { Notifier, type OnSettled } from '../telemetry/notifier.js';
import { LuaRunner } from './lua/runner.js';
import { runCall } from './run-call.js';
import type { WebhookClient } from './webhook-client.js';

export interface ExternalParts {
  options: ControllerOptions;
  webhookClient: WebhookClient;
  metrics: ExternalMetrics;
  log: Logger;
}

/** The real Prometheus, hooks and receivers, for one term of leading. What is under way ends with the term. */
export function createExternal({ options, webhookClient, metrics, log }: ExternalParts, term: AbortSignal): External {
  // Every request under way listens to it.
  setMaxListeners(0, term);
  const onSettled: OnSettled = ({ metadata: { namespace = '', name } }, receiver, error) => {
    metrics.notified(error === undefined ? 'delivered' : 'dropped');
    if (error !== undefined)
      log.warn('A notification was dropped', { rollout: `${namespace}/${name}`, receiver, error });
  };
  const notifier = new Notifier(webhookClient, onSettled, term);
  const lua = new LuaRunner();
  term.addEventListener('abort', lua.stop.bind(lua));
  return {
    presets: options.presets,
    notify: notifier.notify.bind(notifier),
    call: (_owner, call, onAnswer) => {
      void runCall(call, { prometheus: options, webhookClient, lua }, term).then((answer) => {
        if (term.aborted) return;
        metrics.answered(answer);
        onAnswer(answer);
      });
    },
  };
}
