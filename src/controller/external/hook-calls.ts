import { messageOf } from '../../core/objects/api-error.js';
import type { ObjectName } from '../../core/objects/object.js';
import type { Answer, HookCall } from '../../core/release/external-calls.js';
import type { FairQueue } from './fair-queue.js';
import type { WebhookClient } from './webhook-client.js';

export async function callHook(
  client: WebhookClient,
  queue: FairQueue,
  owner: ObjectName,
  call: HookCall,
  term: AbortSignal,
): Promise<Answer> {
  const { namespace, idempotencyKey } = call.payload;
  const request = { namespace, receiver: call.hook, body: call.payload, idempotencyKey };
  const delivery = queue.run(owner, () => client.deliver(request, term));
  return { ...call, error: await delivery.then(() => undefined, messageOf) };
}
