import { SYSTEM_CLOCK } from '../../controller/clock.js';
import { assumedPresets } from '../../core/analysis/presets.js';
import { ownerLabel } from '../../core/api/derived.js';
import { groupNameOf, type Rollout } from '../../core/api/rollout.js';
import { workloadTypeOf } from '../../core/api/workload-kinds.js';
import { unlessCode } from '../../core/objects/api-error.js';
import { CONTROLLER_REVISIONS, INGRESSES, PODS, REPLICA_SETS } from '../../core/objects/kinds.js';
import { typeKey, type Kind, type KubeObject, type ObjectName, type ResourceType } from '../../core/objects/object.js';
import { selectorQuery } from '../../core/objects/selector.js';
import type { Cluster, Selection } from '../../core/reconcile/ports.js';
import { indexKeys, labelKey } from '../../core/reconcile/relations.js';
import { readSnapshot } from '../../core/reconcile/snapshot.js';
import { NO_PROCESS_STATE } from '../../core/release/decision.js';
import { observe, type Facts } from '../../core/release/facts.js';
import { POLICY_TYPES } from '../../core/traffic/service-policies.js';
import type { KubeClient } from '../../kube/client.js';
import { listIfServed, listRollouts } from '../common/rollouts.js';
import { policyReader } from './read-policies.js';

const CHILD_TYPES: ResourceType[] = [REPLICA_SETS, CONTROLLER_REVISIONS, PODS];
const NAMING_SERVICES: ResourceType[] = [INGRESSES, ...POLICY_TYPES];

/** A Rollout as the controller sees it, so that the tools need no second copy of its rules. */
export interface Inspection {
  facts: Facts;
  /** The resources that the user may not read. They look absent in `facts`. */
  forbidden: string[];
  /** Its whole group, if it has one and the user may list Rollouts. */
  group?: Rollout[];
}

/** A cache that starts empty and notes what it is asked for. Informers would need the right to watch every type. */
class OnDemand implements Cluster {
  readonly forbidden = new Set<string>();
  private readonly answers = new Map<string, KubeObject[]>();
  private readonly types = new Map<string, Promise<ResourceType | undefined>>();
  private readonly wanted = new Map<string, () => Promise<void>>();

  constructor(
    private readonly client: KubeClient,
    private readonly rollout: Rollout,
  ) {}

  /** Reads what was asked for in vain, and resolves to whether there was any. */
  async fill(): Promise<boolean> {
    const reads = [...this.wanted.values()];
    this.wanted.clear();
    await Promise.all(reads.map((read) => read()));
    return reads.length > 0;
  }

  get<T extends KubeObject>(type: ResourceType<T>, name: ObjectName): T | undefined {
    if (!name.name) return undefined;
    return this.ask(type, name.name, async () => [await this.client.get(type, name)].filter((each) => !!each))[0];
  }

  find<T extends KubeObject>(type: ResourceType<T>, key: string): T[] {
    const { metadata, spec } = this.rollout;
    const workloadType = workloadTypeOf(spec.workloadRef);
    const selector =
      CHILD_TYPES.includes(type) && key !== labelKey(metadata)
        ? workloadType && this.get(workloadType, { ...metadata, name: spec.workloadRef.name })?.spec.selector
        : key === labelKey(metadata) || !NAMING_SERVICES.includes(type)
          ? { matchLabels: ownerLabel(metadata.name) }
          : {};
    if (!selector) return [];
    const listed = this.ask(type, JSON.stringify(selector), () => this.list(type, { ...metadata, selector }));
    return listed.filter((object) => indexKeys(object).includes(key));
  }

  list<T extends KubeObject>(type: ResourceType<T>, { namespace, selector }: Selection): Promise<T[]> {
    return listIfServed(this.client, type, { namespace, labelSelector: selectorQuery(selector) });
  }

  watch({ apiVersion, kind }: Kind): Promise<ResourceType | undefined> {
    const key = typeKey({ apiVersion, kind });
    const type = this.types.get(key) ?? this.client.discover(apiVersion, kind);
    this.types.set(key, type);
    return type;
  }

  /** A kind that the cluster lacks is listed as empty. */
  watchAddOns(types: ResourceType[]): Promise<ResourceType[]> {
    return Promise.resolve(types);
  }

  refresh(): Promise<void> {
    return Promise.resolve();
  }

  write(): Promise<void> {
    return Promise.reject(new Error('an inspection only reads'));
  }

  private ask<T extends KubeObject>(type: ResourceType<T>, what: string, read: () => Promise<T[]>): T[] {
    const key = `${type.apiVersion} ${type.kind} ${what}`;
    const known = this.answers.get(key) as T[] | undefined;
    if (known) return known;
    this.wanted.set(key, async () => {
      const objects = await unlessCode(403, read());
      if (!objects) this.forbidden.add(type.plural);
      this.answers.set(key, objects ?? []);
    });
    return [];
  }
}

/** Only what observing asks for is read, and what `use` asks for. */
export async function inspect(
  client: KubeClient,
  stored: Rollout,
  use?: (facts: Facts) => unknown,
): Promise<Inspection> {
  const groupName = groupNameOf(stored);
  const [rollout, group] = await Promise.all([
    policyReader(client)(stored),
    groupName ? unlessCode(403, listRollouts(client, stored.metadata.namespace, groupName)) : undefined,
  ]);
  const cluster = new OnDemand(client, rollout);
  for (;;) {
    const snapshot = await readSnapshot(cluster, rollout, { ...NO_PROCESS_STATE, presets: assumedPresets(rollout) });
    if (snapshot.unreadable) throw new Error(`gave up waiting for ${snapshot.unreadable.message}`);
    const facts = observe(snapshot, SYSTEM_CLOCK.now());
    use?.(facts);
    // Observing reads too: the routing asks for its objects only then.
    if (!(await cluster.fill())) return { facts, forbidden: [...cluster.forbidden].sort(), group };
  }
}
