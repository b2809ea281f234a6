import { CONTROLLER_REVISION_HASH, POD_TEMPLATE_HASH } from '../../core/api/keys.js';
import { DAEMON_SETS, type WorkloadObject } from '../../core/api/workload-kinds.js';
import { digest, omit } from '../../core/objects/json.js';
import { CONTROLLER_REVISIONS, PODS, type ControllerRevision, type PodTemplate } from '../../core/objects/kinds.js';
import { memoized } from '../../core/objects/memo.js';
import type { Store } from '../store.js';
import { childMetadata } from './owned.js';

export const DEFAULT_HISTORY_LIMIT = 10;

type NumberedRevision = ControllerRevision & { revision?: number };

const numberOf = ({ revision = 0 }: NumberedRevision): number => revision;

export interface Revision {
  name: string;
  hash: string;
  template: PodTemplate;
}

/** Kubernetes compares templates without the label that holds this hash. */
export const templateHash = memoized((template: PodTemplate): string => {
  const labels = omit(template.metadata?.labels, POD_TEMPLATE_HASH);
  return `k${digest({ ...template, metadata: { ...template.metadata, labels } }, 6)}`;
});

/** The ControllerRevision of the workload's template, made if need be. It always has the highest number. */
export function updateRevision(store: Store, workload: WorkloadObject): Revision {
  const { template } = workload.spec;
  const hash = templateHash(template);
  const name = `${workload.metadata.name}-${hash}`;
  const stored = store.get(CONTROLLER_REVISIONS, { namespace: workload.metadata.namespace, name });
  const others = store.controlledBy(workload, CONTROLLER_REVISIONS).filter((each) => each !== stored);
  const revision = Math.max(0, ...others.map(numberOf)) + 1;
  if (!stored) {
    const { apiVersion, kind } = CONTROLLER_REVISIONS;
    const metadata = childMetadata(workload, name, { ...template.metadata?.labels, [CONTROLLER_REVISION_HASH]: hash });
    const data = { spec: { template: { ...template, $patch: 'replace' } } };
    store.create<NumberedRevision>({ apiVersion, kind, metadata, data, revision });
  } else if (numberOf(stored) < revision) store.replace(Object.assign({}, stored, { revision }));
  return { name, hash, template };
}

/**
 * Deletes the oldest revisions that are beyond the limit and have no pod. `kept` are those that status names.
 * A DaemonSet counts the old revisions that have pods towards its limit, and the other kinds do not.
 */
export function truncateHistory(store: Store, workload: WorkloadObject, hashLabel: string, kept: Revision[]): void {
  const { revisionHistoryLimit = DEFAULT_HISTORY_LIMIT } = workload.spec as { revisionHistoryLimit?: number };
  const old = store
    .controlledBy(workload, CONTROLLER_REVISIONS)
    .filter(({ metadata }) => !kept.some(({ name }) => name === metadata.name));
  if (old.length <= revisionHistoryLimit) return;
  // A StatefulSet's pods carry the revision's name, and the others its hash.
  const used = new Set(store.controlledBy(workload, PODS).map(({ metadata }) => metadata.labels?.[hashLabel]));
  const unused = old.filter(
    ({ metadata }) => !used.has(metadata.name) && !used.has(metadata.labels?.[CONTROLLER_REVISION_HASH]),
  );
  const excess = (workload.kind === DAEMON_SETS.kind ? old : unused).length - revisionHistoryLimit;
  for (const { metadata } of unused.sort((a, b) => numberOf(a) - numberOf(b)).slice(0, Math.max(0, excess)))
    store.delete(CONTROLLER_REVISIONS, metadata);
}

/** The revision that status names as current. A new workload has none, and starts on that of its template. */
export function currentRevision(store: Store, workload: WorkloadObject): Revision {
  const name = workload.status?.currentRevision ?? '';
  const stored = store.get(CONTROLLER_REVISIONS, { namespace: workload.metadata.namespace, name });
  const hash = stored?.metadata.labels?.[CONTROLLER_REVISION_HASH];
  return hash ? { name, hash, template: stored.data?.spec?.template ?? {} } : updateRevision(store, workload);
}

export function labelled(template: PodTemplate, key: string, value: string): PodTemplate {
  const labels = Object.assign({}, template.metadata?.labels, { [key]: value });
  return { ...template, metadata: { ...template.metadata, labels } };
}
