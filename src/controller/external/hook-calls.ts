import { messageOf } from '../../core/objects/api-error.js';
import type { ObjectName } from '../../core/objects/object.js';
import { ENDINGS } from '../../core/release/endings.js';
import type { Answer, HookCall, HookPayload } from '../../core/release/external-calls.js';
import type { FairQueue } from './fair-queue.js';
import { NotSent, type WebhookClient } from './webhook-client.js';

function asFlagger({ rollout, namespace, revision = '', outcome, metadata }: HookPayload): object {
  const ended = outcome === ENDINGS.Success.outcome ? 'Succeeded' : 'Failed';
  return { name: rollout, namespace, phase: outcome ? ended : 'Progressing', checksum: revision, metadata };
}

export async function callHook(
  client: WebhookClient,
  queue: FairQueue,
  owner: ObjectName,
  call: HookCall,
  term: AbortSignal,
): Promise<Answer> {
  const { hook, fromPolicy, payload } = call;
  const { namespace, idempotencyKey } = payload;
  const body = hook.format === 'Flagger' ? asFlagger(payload) : payload;
  // The others must not wait behind a hook that makes load for minutes.
  const lane = hook.when === 'DuringStep' ? { namespace, name: `${owner.name}/${hook.name}` } : owner;
  const delivery = queue.run(lane, () =>
    client.deliver({ namespace, receiver: hook, fromPolicy, body, idempotencyKey }, term),
  );
  return delivery.then(
    () => ({ ...call, error: undefined }),
    (error: unknown) => ({ ...call, error: messageOf(error), unsent: error instanceof NotSent }),
  );
}
