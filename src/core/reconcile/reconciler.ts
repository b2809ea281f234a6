import { Duration } from 'luxon';
import { ROLLOUTS, type Rollout } from '../api/rollout.js';
import type { RolloutStatus } from '../api/status.js';
import type { LiveRead } from '../effects/outcome.js';
import { stepReport } from '../effects/report.js';
import { soonest } from '../effects/time.js';
import type { Timers } from '../grace/expectations.js';
import { ApiError, messageOf } from '../objects/api-error.js';
import { omit, sameJson } from '../objects/json.js';
import { resourceId } from '../objects/names.js';
import type { ObjectName } from '../objects/object.js';
import { edit, type Write } from '../objects/write.js';
import { decide, type Decision } from '../release/decide.js';
import { milestonesOf } from '../release/milestones.js';
import type { WriteFailure } from '../release/snapshot.js';
import { PendingCalls } from './pending-calls.js';
import type { Clock, Cluster, External, Reporter } from './ports.js';
import { keyTo } from './relations.js';
import { readObjects } from './snapshot.js';
import { narrationDelay, onlyNarrates } from './status-urgency.js';
import { Writer } from './writer.js';

export const MAX_PASSES = 100;
/** No event tells of a CRD that is installed later, or of a permission that is granted. */
export const LOOK_FOR_KIND = Duration.fromObject({ seconds: 3 });

/** What a process knows of one Rollout beyond the cluster's state. Losing it only makes waits longer. */
interface Memory {
  uid: string | undefined;
  timers: Timers;
  probes: PendingCalls;
  writer: Writer;
  failure?: WriteFailure;
  /** Since when, on this process's clock, status has been behind. */
  untoldSince?: Duration;
  /** A decision whose status write failed. If that was stored after all, no later one would tell of the same. */
  unconfirmed?: { rollout: Rollout; decision: Decision };
}

/** Clients approve and jump by writing to the sub-status. */
function ownPart(status: RolloutStatus | undefined): object {
  return omit<unknown>(status, 'canaryStatus', 'blueGreenStatus');
}

export class Reconciler {
  private readonly memories = new Map<string, Memory>();
  private lastWriteMs = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly clock: Clock,
    private readonly report: Reporter,
    /** Unset where no Rollout has checks, hooks or notifications. */
    private readonly external?: External,
    private readonly keepHeld = false,
  ) {}

  /** Acts until the Rollout must wait, and resolves to how long, if a timer is what it waits for. Rejects if it needs a retry. */
  async reconcile(name: ObjectName): Promise<Duration | undefined> {
    const key = keyTo(ROLLOUTS, name);
    let readLive = new Set<LiveRead>();
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      await this.memories.get(key)?.writer.resolveDoubt();
      const rollout = this.cluster.get(ROLLOUTS, name);
      if (!rollout) {
        this.memories.delete(key);
        return undefined;
      }
      const memory = this.memoryOf(key, rollout);
      this.confirm(rollout, memory);
      const objects = await readObjects(this.cluster, rollout, readLive);
      const { timers, failure, probes } = memory;
      const known = {
        keepHeld: this.keepHeld,
        timers,
        failure,
        answers: probes.answers,
        presets: this.external?.presets ?? new Map(),
      };
      const decision = decide({ ...objects, ...known }, this.clock.now());
      if (decision.kind === 'reread') {
        readLive.add(decision.of);
        continue;
      }
      if (decision.kind === 'script') {
        this.cluster.scripts?.start(decision.call, name);
        return undefined;
      }
      const delay = this.delayOf(rollout, decision, memory);
      if (
        (await this.apply(rollout, delay ? { ...decision, status: undefined } : decision, memory)) &&
        !decision.write
      ) {
        memory.failure = undefined;
        return soonest([decision.wakeIn, delay, objects.watched ? undefined : LOOK_FOR_KIND]);
      }
      readLive = new Set();
    }
    throw new Error(`still changing after ${MAX_PASSES} writes; another controller may be undoing them`);
  }

  /** For how much longer the decision's status can go unwritten, if it can. */
  private delayOf(rollout: Rollout, { status }: Decision, memory: Memory): Duration | undefined {
    const { uptime } = this.clock.now();
    const narrates = status !== undefined && !memory.failure && onlyNarrates(rollout.status, status);
    const left = narrationDelay(this.lastWriteMs).minus(uptime.minus(memory.untoldSince ?? uptime));
    const delayed = narrates && left.toMillis() > 0;
    memory.untoldSince = delayed ? (memory.untoldSince ?? uptime) : undefined;
    return delayed ? left : undefined;
  }

  private memoryOf(key: string, { metadata: { uid } }: Rollout): Memory {
    const known = this.memories.get(key);
    const memory =
      known && known.uid === uid
        ? known
        : { uid, timers: new Map(), probes: new PendingCalls(), writer: new Writer(this.cluster) };
    this.memories.set(key, memory);
    return memory;
  }

  /** Resolves to whether every effect was applied; false means that a write lost a race. */
  private async apply(rollout: Rollout, decision: Decision, memory: Memory): Promise<boolean> {
    // A timer that this decision ended stays ended, even if its status is never stored.
    memory.timers = new Map([...memory.timers].filter(([resource, timer]) => decision.timers.get(resource) === timer));
    if (decision.status) {
      memory.unconfirmed = { rollout, decision };
      const stored = await this.storeStatus(rollout, decision.status, memory);
      memory.unconfirmed = undefined;
      if (!stored) return false;
    }
    memory.timers = decision.timers;
    this.announce(rollout, decision);
    this.reachOut(rollout, decision, memory.probes);
    if (!decision.write) return true;

    const { write, step } = decision.write;
    const resource = resourceId(write.type, write.name.name);
    try {
      if (!(await this.attempt(write, memory))) return false;
    } catch (error) {
      const refused = error instanceof ApiError && error.code < 500 && error.code !== 429;
      memory.failure = { resource, message: messageOf(error).slice(0, 500), refused };
      throw error;
    }
    memory.failure = undefined;
    if (step) this.report(rollout, stepReport('wrote', step, `${write.verb} ${resource}`));
    return true;
  }

  private confirm({ status }: Rollout, memory: Memory): void {
    const { unconfirmed } = memory;
    memory.unconfirmed = undefined;
    if (unconfirmed && sameJson(ownPart(status), ownPart(unconfirmed.decision.status)))
      this.announce(unconfirmed.rollout, unconfirmed.decision);
  }

  private announce(rollout: Rollout, { status, reports }: Decision): void {
    for (const report of reports) this.report(rollout, report);
    for (const milestone of status ? milestonesOf(rollout, status) : []) this.external?.notify(rollout, milestone);
  }

  private reachOut(rollout: Rollout, { probes = new Map(), write }: Decision, book: PendingCalls): void {
    book.start(probes, (probe, onAnswer) => this.external?.ask(rollout.metadata, probe, onAnswer));
    // A decision that stops at a write may not have come as far as its probes.
    if (!write) book.keepOnly(probes);
  }

  private async storeStatus(rollout: Rollout, status: RolloutStatus, memory: Memory): Promise<boolean> {
    const write = edit(ROLLOUTS, rollout, (draft) => (draft.status = status), 'status');
    if (write && !(await this.attempt(write, memory))) return false;
    const stored = this.cluster.get(ROLLOUTS, rollout.metadata);
    if (status.position && stored && stored.metadata.uid === rollout.metadata.uid && !stored.status?.position) {
      throw new Error('the API server dropped status.position; install the Rollout CRD from config/crd');
    }
    return true;
  }

  private async attempt(write: Write, { writer }: Memory): Promise<boolean> {
    const began = this.clock.now().uptime;
    const made = await writer.attempt(write);
    this.lastWriteMs = this.clock.now().uptime.minus(began).toMillis();
    return made;
  }
}
