import type { Pod, PodTemplate } from '../../core/objects/kinds.js';
import { resourceType, type KubeObject } from '../../core/objects/object.js';
import type { Store } from '../store.js';

interface Node extends KubeObject {
  spec: { unschedulable?: boolean };
}

export const NODES = resourceType<Node>('v1', 'Node', 'nodes');

export function registerNodes(store: Store): void {
  for (const name of ['node-1', 'node-2', 'node-3', 'node-4'])
    store.create<Node>({ apiVersion: NODES.apiVersion, kind: NODES.kind, metadata: { name }, spec: {} });
}

/** The template of a DaemonSet's pod for one node. */
export function requiringNode(template: PodTemplate, node: string): PodTemplate {
  const nodeSelectorTerms = [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: [node] }] }];
  const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
  return { ...template, spec: { containers: [], ...template.spec, nodeName: undefined, affinity } };
}

/** The node that a pod is on, or the only one on which it can be. */
export function nodeOf({ spec: { nodeName, affinity } }: Pod): string | undefined {
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  return nodeName ?? terms?.[0]?.matchFields?.[0]?.values?.[0];
}
