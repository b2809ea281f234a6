import { randomBytes } from 'node:crypto';
import PQueue from 'p-queue';
import { EVENTS, type CoreEvent } from '../../core/objects/kinds.js';
import { ownerReference } from '../../core/objects/metadata.js';
import type { KubeObject } from '../../core/objects/object.js';
import type { KubeClient } from '../../kube/client.js';

const MAX_BACKLOG = 1000;
const MAX_MESSAGE_LENGTH = 1024;

/** Sends Events in order and in the background. They are best effort: no release waits for one. */
export class EventRecorder {
  private readonly queue = new PQueue({ concurrency: 1 });

  constructor(
    private readonly client: KubeClient,
    private readonly onDropped: (error: unknown) => void,
  ) {}

  record(object: KubeObject, type: 'Normal' | 'Warning', reason: string, message: string): void {
    if (this.queue.size >= MAX_BACKLOG) {
      this.onDropped(new Error(`more than ${MAX_BACKLOG} Events are waiting`));
      return;
    }
    const { namespace, name } = object.metadata;
    const now = new Date();
    const suffix = now.getTime().toString(16) + randomBytes(3).toString('hex');
    const event: CoreEvent = {
      apiVersion: EVENTS.apiVersion,
      kind: EVENTS.kind,
      metadata: { namespace, name: `${name.slice(0, 200).replace(/(?<![.-])[.-]+$/, '')}.${suffix}` },
      involvedObject: { ...ownerReference(object), namespace },
      type,
      reason,
      message: message.slice(0, MAX_MESSAGE_LENGTH),
      count: 1,
      firstTimestamp: now,
      lastTimestamp: now.toISOString(),
      source: { component: 'sluice' },
    };
    void this.queue.add(() => this.client.create(EVENTS, event).catch(this.onDropped));
  }

  /** Resolves when every Event recorded so far is sent or dropped. */
  async flush(): Promise<void> {
    await this.queue.onIdle();
  }
}
