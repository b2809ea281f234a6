import type { Duration } from 'luxon';
import { OWNER } from '../api/keys.js';
import { ROLLOUTS } from '../api/rollout.js';
import { MEMBER_PREFIX, membersOf, TRAFFIC_ROUTINGS, type TrafficRouting } from '../api/traffic-routing.js';
import { stepReport } from '../effects/report.js';
import { soonest } from '../effects/time.js';
import type { Timers } from '../grace/expectations.js';
import { hasFinalizer } from '../objects/metadata.js';
import { fitName, nameOf, resourceId } from '../objects/names.js';
import type { KubeObject, ObjectName } from '../objects/object.js';
import { edit } from '../objects/write.js';
import { asRollout, patchOwnerName, decideShared } from '../traffic-routing/decide.js';
import { routeRefs } from '../traffic/registry.js';
import type { Clock, Cluster, Companion, Reporter } from './ports.js';
import { LOOK_FOR_KIND, MAX_PASSES } from './reconciler.js';
import { keyTo, labelKey } from './relations.js';
import { readRouting } from './routing-objects.js';
import { Writer } from './writer.js';

interface Memory {
  timers: Timers;
  writer: Writer;
}

export class TrafficRoutingReconciler implements Companion {
  readonly type = TRAFFIC_ROUTINGS;
  private readonly memories = new Map<string, Memory>();

  constructor(
    private readonly cluster: Cluster,
    private readonly clock: Clock,
    private readonly report: Reporter,
  ) {}

  concerned(object: KubeObject): ObjectName[] {
    const { namespace, name, labels } = object.metadata;
    if (object.kind === TRAFFIC_ROUTINGS.kind) return [nameOf(object)];
    const concerns = (each: TrafficRouting): boolean =>
      labels?.[OWNER] === fitName(patchOwnerName(each.metadata.name)) ||
      (object.kind === ROLLOUTS.kind && hasFinalizer(each, MEMBER_PREFIX + fitName(name))) ||
      routeRefs(asRollout(each)).some((ref) => ref.kind === object.kind && ref.name === name);
    return this.cluster
      .find(TRAFFIC_ROUTINGS, keyTo(TRAFFIC_ROUTINGS, { namespace, name: '' }))
      .filter(concerns)
      .map(nameOf);
  }

  async reconcile(name: ObjectName): Promise<Duration | undefined> {
    const key = keyTo(TRAFFIC_ROUTINGS, name);
    const memory = this.memories.get(key) ?? { timers: new Map(), writer: new Writer(this.cluster) };
    this.memories.set(key, memory);
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      await memory.writer.resolveDoubt();
      const object = this.cluster.get(TRAFFIC_ROUTINGS, name);
      if (!object) {
        this.memories.delete(key);
        return undefined;
      }
      const rollout = asRollout(object);
      const { routing, watched } = await readRouting(this.cluster, rollout);
      const departed = membersOf(object).filter(
        (member) => this.cluster.find(ROLLOUTS, labelKey({ ...name, name: member })).length === 0,
      );
      const decision = decideShared({ object, routing, departed, timers: memory.timers }, this.clock.now());
      if (decision.kind === 'script') {
        this.cluster.scripts?.start(decision.call, name);
        return undefined;
      }
      const { status, timers, reports, write, wakeIn } = decision;
      // Lost timers only make a period longer.
      memory.timers = new Map();
      const storing = status && edit(TRAFFIC_ROUTINGS, object, (draft) => (draft.status = status), 'status');
      if (storing && !(await memory.writer.attempt(storing))) continue;
      memory.timers = timers;
      for (const report of reports) this.report(rollout, report);
      if (!write) return soonest([wakeIn, watched ? undefined : LOOK_FOR_KIND]);
      const made = await memory.writer.attempt(write.write);
      if (made && write.step)
        this.report(
          rollout,
          stepReport('wrote', write.step, `${write.write.verb} ${resourceId(write.write.type, write.write.name.name)}`),
        );
    }
    throw new Error(`still changing after ${MAX_PASSES} writes`);
  }
}
