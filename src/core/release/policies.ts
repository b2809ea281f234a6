import { describeErrors } from '../api/field-error.js';
import { POLICY_PREFIX } from '../api/keys.js';
import type { Rollout } from '../api/rollout.js';
import { fault, type Wait } from '../effects/outcome.js';
import { nonEmpty, omitWhere } from '../objects/json.js';
import { fitName } from '../objects/object.js';
import { edit, type Write } from '../objects/write.js';
import { policiesOf, policyId } from '../policy/in-force.js';
import { limitErrors } from '../policy/validate.js';
import type { Facts } from './facts.js';

/** A policy that cannot be read or understood may forbid anything, so no release goes on under it. */
export function policyProblem(rollout: Rollout, resource: string): Wait | undefined {
  const { unreadable } = rollout.inForce ?? {};
  if (unreadable) return fault('PolicyUnreadable', resource, unreadable);
  const invalid = policiesOf(rollout).find((each) => limitErrors(each).length > 0);
  if (!invalid) return undefined;
  const id = policyId(invalid.metadata.name);
  return fault('InvalidPolicy', id, `${id} is invalid: ${describeErrors(limitErrors(invalid))}`);
}

/** Only their names, so that an edit to a policy changes the status of no idle Rollout. */
export function policyNames(rollout: Rollout): string[] | undefined {
  if (rollout.inForce?.unreadable) return rollout.status?.policies;
  return nonEmpty(policiesOf(rollout).map(({ metadata }) => metadata.name));
}

/** Gives the workload a label for each policy in force, and takes them off when the Rollout goes. */
export function labelWithPolicies({ rollout, workload, snapshot, deleting }: Facts): Write | undefined {
  const { object, style } = workload;
  if (!object || snapshot.elder) return undefined;
  const isOurs = (key: string): boolean => key.startsWith(POLICY_PREFIX);
  const wanted = deleting ? [] : (policyNames(rollout) ?? []).map((name) => POLICY_PREFIX + fitName(name));
  const present = Object.keys(object.metadata.labels ?? {}).filter(isOurs);
  if (wanted.length === present.length && wanted.every((key) => present.includes(key))) return undefined;
  return edit(style.type, object, ({ metadata }) => {
    metadata.labels = {
      ...omitWhere(metadata.labels, isOurs),
      ...Object.fromEntries(wanted.map((key) => [key, 'true'])),
    };
  });
}
