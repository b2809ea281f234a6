import { hasCode, messageOf } from '../../core/objects/api-error.js';

const DENIED = /^admission webhook "(?:guard-)?(?:workload-)?approvers\.sluice\.dev" denied the request: /;
const UNANSWERED = /failed calling webhook "guard-(?:workload-)?approvers\.sluice\.dev"/;

/** Why a policy's approvers stand in the way of a write, if that is the error. No RBAC rule would help with it. */
export function approverRefusal(error: unknown): string | undefined {
  if (hasCode(error, 403) && DENIED.test(error.message)) return error.message.replace(DENIED, '');
  if (!hasCode(error, 500) || !UNANSWERED.test(error.message)) return undefined;
  return `while the controller does not answer, only an approver of the Rollout's policies may do this (${error.message})`;
}

/** For an error that becomes a part of a longer message. */
export function causeOf(error: unknown): string {
  return approverRefusal(error) ?? messageOf(error);
}
