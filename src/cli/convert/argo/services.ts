import { SERVICES } from '../../../core/objects/kinds.js';
import { writePath } from '../../../core/objects/paths.js';
import type { Conversion } from '../conversion.js';
import type { Field } from '../field.js';
import { recordAt, type Json } from '../objects.js';
import { ARGO_HASH, unpin, type Roles } from './roles.js';

/** Has the Service that a field names select the pods of every revision, and returns its name. */
export function releaseService(
  conversion: Conversion,
  field: Field,
  roles: Roles,
  workload: Json | undefined,
): string | undefined {
  const name = field.text();
  const service =
    name && conversion.editNamed(SERVICES, field, `Its selector must take all of the pods, with no ${ARGO_HASH}`);
  if (!service) return name;
  unpin(service, 'spec.selector', roles);
  // What is left may also fit the pods of other workloads, which the hash kept out.
  const selector = { ...recordAt(workload, 'spec.selector.matchLabels'), ...recordAt(service, 'spec.selector') };
  writePath(service, 'spec.selector', selector);
  return name;
}
