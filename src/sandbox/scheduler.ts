import { PODS, type Pod, type PodSpec } from '../core/objects/kinds.js';
import { byName, resourceType, type KubeObject, type Labels } from '../core/objects/object.js';
import { selects } from '../core/objects/selector.js';
import { KubeClient } from '../kube/client.js';
import { Informer } from '../kube/informer.js';
import { unschedulablePatch } from './pod-status.js';

type Binding = KubeObject & { target: { name: string } };

interface Node extends KubeObject {
  spec?: { unschedulable?: boolean; taints?: { key: string; value?: string }[] };
}

export const NODES = resourceType<Node>('v1', 'Node', 'nodes');
const BINDINGS = resourceType<Binding>('v1', 'Binding', 'bindings');
const NODE_NAMES = ['node-1', 'node-2', 'node-3', 'node-4'];
/** The sandbox runs pods only on the nodes that have this label. */
const HOSTNAME = 'kubernetes.io/hostname';
const CORDONED = 'node.kubernetes.io/unschedulable';

export function sandboxNode(name: string, labels?: Labels, spec?: Node['spec']): Node {
  const metadata = { name, labels: { [HOSTNAME]: name, 'kubernetes.io/os': 'linux', ...labels } };
  return { apiVersion: NODES.apiVersion, kind: NODES.kind, metadata, spec };
}

/** Gives pods in turn to the nodes that take them. It knows cordons, node selectors, and taints by their key. */
export class Scheduler {
  readonly #nodes: Informer<Node>;
  /** How many pods each group of nodes has had. */
  readonly #placed = new Map<string, number>();

  constructor(
    private readonly client: KubeClient,
    handlers: { onChange: () => void; onError: (error: unknown) => void },
  ) {
    this.#nodes = new Informer(client, NODES, { scope: { labelSelector: HOSTNAME }, ...handlers });
  }

  async start(): Promise<void> {
    for (const name of NODE_NAMES) await this.client.create(NODES, sandboxNode(name));
    await this.#nodes.start();
  }

  stop(): void {
    this.#nodes.stop();
  }

  /** Resolves to whether the pod has a node now. If it has none, its status says why. */
  async schedule(pod: Pod): Promise<boolean> {
    const nodes = byName(this.#nodes.list());
    const fitting = nodes.filter((node) => !obstacle(pod.spec, node)).map(({ metadata }) => metadata.name);
    const placed = this.#placed.get(fitting.join()) ?? 0;
    const chosen = fitting[placed % fitting.length];
    if (chosen === undefined) {
      const body = unschedulablePatch(pod, explain(nodes.flatMap((node) => obstacle(pod.spec, node) ?? [])));
      await this.client.patch(PODS, pod.metadata, { type: 'merge', subresource: 'status', body });
      return false;
    }
    this.#placed.set(fitting.join(), placed + 1);
    const { name, namespace, uid } = pod.metadata;
    const metadata = { name, namespace, uid };
    await this.client.create(BINDINGS, { apiVersion: 'v1', kind: 'Binding', metadata, target: { name: chosen } });
    return true;
  }
}

function obstacle(pod: PodSpec, { metadata, spec }: Node): string | undefined {
  const tolerates = (key: string): boolean => pod.tolerations?.some((each) => each.key === key) ?? false;
  if (spec?.unschedulable && !tolerates(CORDONED)) return 'node(s) were unschedulable';
  const taint = spec?.taints?.find(({ key }) => !tolerates(key));
  if (taint) return `node(s) had untolerated taint {${taint.key}: ${taint.value ?? ''}}`;
  const matches =
    selects(pod.nodeSelector ?? {}, metadata.labels) && (requiredNode(pod) ?? metadata.name) === metadata.name;
  return matches ? undefined : "node(s) didn't match Pod's node affinity/selector";
}

function explain(obstacles: string[]): string {
  const counted = [...new Set(obstacles)].map(
    (each) => `${obstacles.filter((other) => other === each).length} ${each}`,
  );
  return `0/${obstacles.length} nodes are available: ${counted.sort().join(', ')}.`;
}

/** The DaemonSet controller assigns each pod to its node with this node affinity. */
function requiredNode({ affinity }: PodSpec): string | undefined {
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  const fields = terms.flatMap(({ matchFields = [] }) => matchFields);
  return fields.find(({ key, operator }) => key === 'metadata.name' && operator === 'In')?.values?.[0];
}
