import { setMaxListeners } from 'node:events';
import type { ObjectName } from '../../core/objects/object.js';
import type { External } from '../../core/reconcile/ports.js';
import type { ControllerOptions } from '../options.js';
import type { ExternalMetrics } from '../telemetry/external-metrics.js';
import type { Logger } from '../telemetry/logger.js';
import { Notifier, type OnSettled } from '../telemetry/notifier.js';
import { runCall } from './run-call.js';
import type { WebhookClient } from './webhook-client.js';

export interface ExternalParts {
  options: ControllerOptions;
  webhookClient: WebhookClient;
  metrics: ExternalMetrics;
  log: Logger;
  wake: (name: ObjectName) => void;
}

/** The real Prometheus, hooks and receivers, for one term of leading. What is under way ends with the term. */
export function createExternal(
  { options, webhookClient, metrics, log, wake }: ExternalParts,
  term: AbortSignal,
): External {
  // Every request under way listens to it.
  setMaxListeners(0, term);
  const onSettled: OnSettled = ({ metadata: { namespace = '', name } }, receiver, error) => {
    metrics.notified(error === undefined ? 'delivered' : 'dropped');
    if (error !== undefined)
      log.warn('A notification was dropped', { rollout: `${namespace}/${name}`, receiver, error });
  };
  const notifier = new Notifier(webhookClient, onSettled, term);
  return {
    presets: options.presets,
    notify: notifier.notify.bind(notifier),
    ask: (name, probe, onAnswer) => {
      void runCall(probe, options, webhookClient, term).then((answer) => {
        if (term.aborted) return;
        metrics.answered(answer);
        onAnswer(answer);
        wake(name);
      });
    },
  };
}
