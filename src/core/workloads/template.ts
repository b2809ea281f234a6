import { POD_TEMPLATE_HASH } from '../api/keys.js';
import type { TemplateHash } from '../api/status.js';
import { digest, omit } from '../objects/json.js';
import type { PodTemplate } from '../objects/kinds.js';
import { memoized } from '../objects/memo.js';

/** Names a pod template. A Deployment's and its ReplicaSet's get the same name. */
export const templateRevision = memoized((template: PodTemplate): TemplateHash => {
  const metadata = { ...template.metadata, labels: omit(template.metadata?.labels, POD_TEMPLATE_HASH) };
  return digest({ ...template, metadata }, 10) as TemplateHash;
});
