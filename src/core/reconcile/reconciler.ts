import { Duration } from 'luxon';
import { describeErrors } from '../api/field-error.js';
import type { Rollout } from '../api/rollout.js';
import { repairStatus } from '../api/validate-status.js';
import type { LiveRead, Writes } from '../effects/outcome.js';
import { stepReport, warning } from '../effects/report.js';
import { soonest } from '../effects/time.js';
import type { Timers } from '../grace/expectations.js';
import { resourceId, type KubeObject, type ObjectName, type ResourceType } from '../objects/object.js';
import { edit, type Write } from '../objects/write.js';
import type { Decision, Effects, ProcessState } from '../release/decision.js';
import type { Milestone } from '../release/milestones.js';
import { PendingCalls } from './pending-calls.js';
import type { Cache, Cluster, Ports } from './ports.js';
import { keyTo } from './relations.js';
import { StatusDelay, type StatusChange } from './status-delay.js';
import { WriteBackoff } from './write-backoff.js';
import { Writer } from './writer.js';

export type WithStatus<Status> = KubeObject & { status?: Status };

export interface Decided<Status> {
  decision: Decision<Status>;
  /** False while a kind that the object needs cannot be watched, so that no event would tell of a change. */
  watched: boolean;
}

/** What the reconcile loop needs to know about one kind of object. */
export interface ReconciledKind<Status, T extends WithStatus<Status>> {
  type: ResourceType<T>;
  /** The objects of this kind that a change to `changed` may concern. */
  concerned(cache: Cache, changed: KubeObject): ObjectName[];
  /** Reads a snapshot, and decides on it. */
  decide(ports: Ports, object: T, state: ProcessState): Promise<Decided<Status>>;
  /** The Rollout that logs, metrics, Events and notifications speak of. */
  subject(object: T, cluster: Cluster): Rollout;
  /** Whether two statuses agree in all that only the controller writes. */
  sameStatus(a: Status | undefined, b: Status | undefined): boolean;
  /** How much depends on `next` being stored. Unset, every change is a record. */
  changeIn?(stored: Status | undefined, next: Status): StatusChange;
  /** Throws if the API server has dropped a part of `written` that the controller needs. */
  checkStored?(written: Status, stored: T): void;
  milestones?(object: T, status: Status): Milestone[];
}

/** After so many decisions in a row, an object goes to the back of the queue, so that the others get their turn. */
const MAX_PASSES = 100;
const AT_ONCE = Duration.fromMillis(0);
/** No event tells of a CRD that is installed later, or of a permission that is granted. */
const LOOK_FOR_KIND = Duration.fromObject({ seconds: 3 });

type Delays = (Duration | undefined)[];

export interface Reconciler {
  readonly type: ResourceType;
  /** Those of its objects that a change to `changed` may concern. */
  concerned(changed: KubeObject): ObjectName[];
  /**
   * Acts until the object must wait, and resolves to how long, if it waits for a timer. Rejects if it needs a retry.
   * No change from before a call of `onRead` needs another run.
   */
  reconcile(name: ObjectName, onRead?: () => void): Promise<Duration | undefined>;
}

interface Memory<Status, T> {
  uid: string | undefined;
  timers: Timers;
  calls: PendingCalls;
  writer: Writer;
  backoff: WriteBackoff;
  statusDelay: StatusDelay;
  /** Effects whose status write failed. If that was stored after all, no later decision would report the same. */
  unconfirmed?: { object: T; effects: Effects<Status> };
}

/** Decides, applies the effects, and decides again, until there is only a wait. */
export class ReconcileLoop<Status, T extends WithStatus<Status>> implements Reconciler {
  readonly type: ResourceType<T>;
  private readonly memories = new Map<string, Memory<Status, T>>();
  private lastWriteMs = 0;

  constructor(
    private readonly kind: ReconciledKind<Status, T>,
    private readonly ports: Ports,
  ) {
    this.type = kind.type;
  }

  concerned(changed: KubeObject): ObjectName[] {
    return this.kind.concerned(this.ports.cluster, changed);
  }

  async reconcile(name: ObjectName, onRead?: () => void): Promise<Duration | undefined> {
    const key = keyTo(this.type, name);
    let readLive = new Set<LiveRead>();
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      await this.memories.get(key)?.writer.resolveDoubt();
      if (readLive.has('self')) await this.ports.cluster.refresh(this.type, name);
      onRead?.();
      const object = this.ports.cluster.get(this.type, name);
      if (!object) {
        this.memories.delete(key);
        return undefined;
      }
      const memory = this.memoryOf(key, object);
      const { timers, calls, backoff } = memory;
      this.confirm(object, memory);
      if (await this.repair(object, memory)) continue;
      calls.forgetExpired();
      const state = { timers, readLive, failure: backoff.failure, answers: calls.answers };
      const { decision, watched } = await this.kind.decide(this.ports, object, state);
      if (decision.kind === 'reread') {
        readLive.add(decision.of);
        continue;
      }
      if (decision.kind === 'answers') {
        calls.start(decision.calls);
        return undefined;
      }
      const waits = await this.apply(object, decision, memory);
      if (waits) return soonest([...waits, decision.wakeIn, calls.wakeIn, watched ? undefined : LOOK_FOR_KIND]);
      readLive = new Set();
    }
    return AT_ONCE;
  }

  private memoryOf(key: string, { metadata: { uid, name, namespace } }: T): Memory<Status, T> {
    const known = this.memories.get(key);
    if (known && known.uid === uid) return known;
    const { cluster, clock } = this.ports;
    const everyones = (): PendingCalls[] => [...this.memories.values()].map((each) => each.calls);
    const calls = new PendingCalls(this.ports, this.type, { namespace, name }, everyones);
    const delays = { backoff: new WriteBackoff(clock), statusDelay: new StatusDelay(clock) };
    const memory = { uid, calls, timers: new Map(), writer: new Writer(cluster), ...delays };
    this.memories.set(key, memory);
    return memory;
  }

  /** Resolves to whether status had to be repaired before anything could be decided on it. */
  private async repair(object: T, memory: Memory<Status, T>): Promise<boolean> {
    const { status, errors } = repairStatus(object.status, this.ports.clock.now().wall) ?? {};
    if (!errors) return false;
    const reports = [warning('InvalidStatus', describeErrors(errors))];
    const effects = { kind: 'effects', status, reports, timers: memory.timers, calls: new Map() } as const;
    if (await this.storeStatus(object, effects, memory)) this.announce(object, effects);
    return true;
  }

  /** Resolves to the delays of what was put off, or to undefined if something has changed and must be decided on. */
  private async apply(object: T, decided: Effects<Status>, memory: Memory<Status, T>): Promise<Delays | undefined> {
    const { status } = decided;
    const change = status && !memory.backoff.failure ? this.kind.changeIn?.(object.status, status) : undefined;
    const statusIn = memory.statusDelay.left(object.status, status, change ?? 'record', this.lastWriteMs);
    const effects = statusIn ? { ...decided, status: undefined } : decided;
    // A timer that this decision ended stays ended, even if its status is never stored.
    memory.timers = new Map([...memory.timers].filter(([resource, timer]) => effects.timers.get(resource) === timer));
    if (!(await this.storeStatus(object, effects, memory))) return undefined;
    memory.timers = effects.timers;
    this.announce(object, effects);
    memory.calls.start(effects.calls);
    if (!effects.writes) {
      // A decision that stops at a write may not have come as far as its calls, so only this one says which are needed.
      memory.calls.keepOnly(effects.calls);
      memory.backoff.reset();
      return [statusIn];
    }
    const retryIn = memory.backoff.delayOf(effects.writes, object.metadata.generation);
    if (retryIn) return [statusIn, retryIn];
    await this.write(object, effects.writes, memory);
    return undefined;
  }

  /** Resolves to false if the write lost a race. */
  private async storeStatus(object: T, effects: Effects<Status>, memory: Memory<Status, T>): Promise<boolean> {
    const { status } = effects;
    const write = status && edit(this.type, object, (draft) => (draft.status = status), 'status');
    if (!write) return true;
    memory.unconfirmed = { object, effects };
    const made = await this.attempt(write, memory);
    memory.unconfirmed = undefined;
    const stored = this.ports.cluster.get(this.type, object.metadata);
    if (made && stored && stored.metadata.uid === object.metadata.uid) this.kind.checkStored?.(status, stored);
    return made;
  }

  private async write(object: T, planned: Writes, memory: Memory<Status, T>): Promise<void> {
    for (const write of planned.writes) {
      try {
        if (!(await this.attempt(write, memory))) return;
        memory.backoff.succeeded(write);
      } catch (error) {
        memory.backoff.failed(write, planned, object.metadata.generation, error);
        throw error;
      }
      const detail = `${write.verb} ${resourceId(write.type, write.name.name)}`;
      if (planned.step)
        this.ports.report(this.kind.subject(object, this.ports.cluster), stepReport('wrote', planned.step, detail));
    }
  }

  private async attempt(write: Write, { writer }: Memory<Status, T>): Promise<boolean> {
    const { clock } = this.ports;
    const began = clock.now().uptime;
    const made = await writer.attempt(write);
    this.lastWriteMs = clock.now().uptime.minus(began).toMillis();
    return made;
  }

  private confirm({ status }: T, memory: Memory<Status, T>): void {
    const { unconfirmed } = memory;
    memory.unconfirmed = undefined;
    if (unconfirmed && this.kind.sameStatus(status, unconfirmed.effects.status))
      this.announce(unconfirmed.object, unconfirmed.effects);
  }

  private announce(object: T, { status, reports }: Effects<Status>): void {
    const { report, external } = this.ports;
    const subject = this.kind.subject(object, this.ports.cluster);
    for (const each of reports) report(subject, each);
    for (const milestone of (status && this.kind.milestones?.(object, status)) ?? [])
      external?.notify(subject, milestone);
  }
}
