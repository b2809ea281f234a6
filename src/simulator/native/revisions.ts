import { CONTROLLER_REVISION_HASH, POD_TEMPLATE_HASH } from '../../core/api/keys.js';
import type { WorkloadObject } from '../../core/api/workload-kinds.js';
import { digest, omit } from '../../core/objects/json.js';
import { CONTROLLER_REVISIONS, type ControllerRevision, type PodTemplate } from '../../core/objects/kinds.js';
import { memoized } from '../../core/objects/memo.js';
import type { Store } from '../store.js';
import { childMetadata } from './owned.js';

interface Revision {
  name: string;
  hash: string;
  template: PodTemplate;
}

/** Kubernetes compares templates without the label that holds this hash. */
export const templateHash = memoized((template: PodTemplate): string => {
  const labels = omit(template.metadata?.labels, POD_TEMPLATE_HASH);
  return `k${digest({ ...template, metadata: { ...template.metadata, labels } }, 6)}`;
});

/** The ControllerRevision of the workload's template, made if need be. */
export function updateRevision(store: Store, workload: WorkloadObject): Revision {
  const { template } = workload.spec;
  const hash = templateHash(template);
  const labels = { ...template.metadata?.labels, [CONTROLLER_REVISION_HASH]: hash };
  const metadata = childMetadata(workload, `${workload.metadata.name}-${hash}`, labels);
  if (!store.get(CONTROLLER_REVISIONS, metadata)) {
    const { apiVersion, kind } = CONTROLLER_REVISIONS;
    const data = { spec: { template: { ...template, $patch: 'replace' } } };
    store.create<ControllerRevision>({ apiVersion, kind, metadata, data });
  }
  return { name: metadata.name, hash, template };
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
