import type { Pod, PodSpec } from '../core/objects/kinds.js';

export const NODE_NAMES = ['node-1', 'node-2', 'node-3', 'node-4'];

interface WithAffinity extends PodSpec {
  affinity?: {
    nodeAffinity?: {
      requiredDuringSchedulingIgnoredDuringExecution?: {
        nodeSelectorTerms: { matchFields?: { key: string; operator: string; values?: string[] }[] }[];
      };
    };
  };
}

/** The DaemonSet controller assigns each pod to its node with this node affinity. */
function requiredNode({ affinity }: WithAffinity): string | undefined {
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  const fields = terms.flatMap(({ matchFields = [] }) => matchFields);
  return fields.find(({ key, operator }) => key === 'metadata.name' && operator === 'In')?.values?.[0];
}

export class Scheduler {
  #placed = 0;

  nodeFor(pod: Pod): string {
    return requiredNode(pod.spec) ?? NODE_NAMES[this.#placed++ % NODE_NAMES.length] ?? '';
  }
}
