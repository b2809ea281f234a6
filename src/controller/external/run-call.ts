import { messageOf } from '../../core/objects/api-error.js';
import type { Answer, ExternalCall } from '../../core/release/external-calls.js';
import { queryPrometheus, type PrometheusOptions } from './prometheus.js';
import { readChecks } from './readings.js';
import type { WebhookClient } from './webhook-client.js';

/** Does a probe's work. Never rejects: a failure is an answer too. */
export async function runCall(
  probe: ExternalCall,
  prometheus: PrometheusOptions,
  webhookClient: WebhookClient,
  signal: AbortSignal,
): Promise<Answer> {
  if (probe.kind === 'measure') {
    const readings = await readChecks((query, time) => queryPrometheus(prometheus, query, time, signal), probe);
    return { ...probe, readings };
  }
  const { hook: receiver, payload: body } = probe;
  const { namespace, idempotencyKey } = body;
  const delivery = webhookClient.deliver({ namespace, receiver, body, idempotencyKey }, signal);
  return { ...probe, error: await delivery.then(() => undefined, messageOf) };
}
