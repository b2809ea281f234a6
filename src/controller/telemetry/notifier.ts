import { randomUUID } from 'node:crypto';
import { strategyOf, type Rollout } from '../../core/api/rollout.js';
import { messageOf } from '../../core/objects/api-error.js';
import type { Milestone } from '../../core/release/milestones.js';
import { pause } from '../../kube/pause.js';
import type { WebhookClient, Parcel } from '../external/webhook-client.js';
import { notificationBody } from './notification-formats.js';

const RETRY_DELAYS_MS = [1000, 4000];
const MAX_BACKLOG = 20;

/** Told of each notification when it is delivered or, with an error, dropped. */
export type OnSettled = (rollout: Rollout, receiver: string, error?: string) => void;

/** Sends notifications in the background. Each receiver has a queue of its own, so a dead one delays nothing else. */
export class Notifier {
  readonly #queues = new Map<string, Parcel[]>();

  constructor(
    private readonly webhookClient: Pick<WebhookClient, 'deliver'>,
    private readonly onSettled: OnSettled,
    private readonly signal: AbortSignal,
  ) {}

  notify(rollout: Rollout, milestone: Milestone): void {
    const { namespace = '', name } = rollout.metadata;
    const news = { ...milestone, namespace, rollout: name, time: new Date().toISOString() };
    for (const receiver of strategyOf(rollout).notifications ?? []) {
      if (receiver.events && !receiver.events.includes(milestone.event)) continue;
      const parcel = { namespace, receiver, body: notificationBody(receiver, news), idempotencyKey: randomUUID() };
      const key = `${namespace}/${name}/${receiver.name}`;
      const queue = this.#queues.get(key);
      if (!queue) void this.#drain(rollout, key, [parcel]);
      else if (queue.length < MAX_BACKLOG) queue.push(parcel);
      else this.onSettled(rollout, receiver.name, `${MAX_BACKLOG} notifications are waiting already`);
    }
  }

  async #drain(rollout: Rollout, key: string, queue: Parcel[]): Promise<void> {
    this.#queues.set(key, queue);
    for (let parcel = queue.shift(); parcel; parcel = queue.shift())
      this.onSettled(rollout, parcel.receiver.name, await this.#send(parcel));
    this.#queues.delete(key);
  }

  /** Resolves to the last error, if every attempt fails. */
  async #send(parcel: Parcel): Promise<string | undefined> {
    for (let attempt = 0; ; attempt++) {
      const error = await this.webhookClient.deliver(parcel, this.signal).then(() => undefined, messageOf);
      const delayMs = RETRY_DELAYS_MS[attempt];
      if (error === undefined || delayMs === undefined || this.signal.aborted) return error;
      await pause(delayMs, this.signal);
    }
  }
}
