import { randomUUID } from 'node:crypto';
import { isFromPolicy, strategyOf, type Rollout } from '../../core/api/rollout.js';
import { messageOf } from '../../core/objects/api-error.js';
import type { ObjectName } from '../../core/objects/object.js';
import type { Milestone } from '../../core/release/milestones.js';
import { pause } from '../../kube/pause.js';
import { KeyedQueues, type FairQueue } from './fair-queue.js';
import { notificationBody } from './notification-formats.js';
import type { WebhookClient, WebhookRequest } from './webhook-client.js';

const RETRY_DELAYS_MS = [1000, 4000];
const MAX_BACKLOG = 20;

/** Told of each notification when it is delivered or, with an error, dropped. */
export type OnSettled = (rollout: ObjectName, receiver: string, error?: string) => void;

/** Sends notifications in the background. Each receiver has a backlog of its own, so a dead one fills no other's. */
export class Notifier {
  readonly #backlogs = new KeyedQueues(1);

  constructor(
    private readonly webhookClient: Pick<WebhookClient, 'deliver'>,
    /** Every attempt waits its turn here. */
    private readonly attempts: FairQueue,
    private readonly onSettled: OnSettled,
    private readonly signal: AbortSignal,
  ) {}

  notify(rollout: Rollout, milestone: Milestone): void {
    const { namespace = '', name } = rollout.metadata;
    const content = { ...milestone, namespace, rollout: name, time: new Date().toISOString() };
    for (const receiver of strategyOf(rollout).notifications ?? []) {
      if (receiver.events && !receiver.events.includes(milestone.event)) continue;
      const [fromPolicy, body] = [isFromPolicy(rollout, receiver), notificationBody(receiver, content)];
      const request = { namespace, receiver, fromPolicy, body, idempotencyKey: randomUUID() };
      const owner = { namespace, name: `${name}/${receiver.name}` };
      const key = `${namespace}/${owner.name}`;
      const settle = this.onSettled.bind(undefined, { namespace, name }, receiver.name);
      if (this.#backlogs.waiting(key) >= MAX_BACKLOG) settle(`${MAX_BACKLOG} notifications are waiting already`);
      else void this.#backlogs.run(key, () => this.#send(owner, request)).then(settle);
    }
  }

  /** Resolves to the last error, if every attempt fails. */
  async #send(owner: ObjectName, request: WebhookRequest): Promise<string | undefined> {
    for (let attempt = 0; ; attempt++) {
      const delivery = this.attempts.run(owner, () => this.webhookClient.deliver(request, this.signal));
      const error = await delivery.then(() => undefined, messageOf);
      const delayMs = RETRY_DELAYS_MS[attempt];
      if (error === undefined || delayMs === undefined || this.signal.aborted) return error;
      await pause(delayMs, this.signal);
    }
  }
}
