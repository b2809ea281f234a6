import { Duration } from 'luxon';
import { messageOf } from '../../core/objects/api-error.js';
import type { Answer, ExternalCall } from '../../core/release/external-calls.js';
import type { LuaRunner } from './lua/runner.js';
import { queryPrometheus, type PrometheusOptions } from './prometheus.js';
import { readChecks } from './readings.js';
import type { WebhookClient } from './webhook-client.js';

/** A script can miss its deadline because the machine was busy. */
const RETRY_FAILED_SCRIPT = Duration.fromObject({ seconds: 30 });

export interface Clients {
  prometheus: PrometheusOptions;
  webhookClient: WebhookClient;
  lua: LuaRunner;
}

/** Does a call's work. Never rejects: a failure is an answer too. */
export async function runCall(call: ExternalCall, clients: Clients, signal: AbortSignal): Promise<Answer> {
  switch (call.kind) {
    case 'measure': {
      const readings = await readChecks(
        (query, time) => queryPrometheus(clients.prometheus, query, time, signal),
        call,
      );
      return { ...call, readings };
    }
    case 'hook': {
      const { hook: receiver, payload: body } = call;
      const { namespace, idempotencyKey } = body;
      const delivery = clients.webhookClient.deliver({ namespace, receiver, body, idempotencyKey }, signal);
      return { ...call, error: await delivery.then(() => undefined, messageOf) };
    }
    case 'script': {
      const result = await clients.lua.run(call);
      return { kind: 'script', result, expiresIn: 'error' in result ? RETRY_FAILED_SCRIPT : undefined };
    }
  }
}
