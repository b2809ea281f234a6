import { DEFAULT_FIELDS, type DefaultField, type RolloutPolicy } from '../../core/api/policy.js';
import { strategyOf, type Rollout } from '../../core/api/rollout.js';
import type { Step, Strategy } from '../../core/api/spec.js';
import { describeApprovers, hasApprovers } from '../../core/policy/approvers.js';
import { policiesOf, policyId } from '../../core/policy/in-force.js';
import { describeWindow } from '../../core/policy/windows.js';
import { describeTraffic } from '../inspection/timeline.js';

function describeStep(step: Step): string {
  const pause = step.pause?.duration === undefined ? 'approval' : `${step.pause.duration}s`;
  return `replicas ${step.replicas ?? ''}, traffic ${describeTraffic(step)}, then ${pause}`;
}

const VALUES: Record<DefaultField, (strategy: Strategy) => string> = {
  steps: ({ steps = [] }) => steps.map(describeStep).join('; '),
  analysis: ({ analysis }) => analysis?.checks.map(({ name, preset }) => name ?? preset).join(', ') ?? '',
  notifications: ({ notifications = [] }) => notifications.map(({ name }) => name).join(', '),
  rollbackWindow: ({ rollbackWindow }) => String(rollbackWindow),
  abortOnDeadline: ({ abortOnDeadline }) => String(abortOnDeadline),
};

function partsFrom(rollout: Rollout, policy: RolloutPolicy): string[] {
  const { defaultsFrom = {}, checks = [], hooks = [] } = rollout.inForce ?? {};
  const [{ name }, { windows = [], freezes = [] }] = [policy.metadata, policy.spec];
  return [
    ...DEFAULT_FIELDS.filter((field) => defaultsFrom[field] === name).map(
      (field) => `gives ${field}: ${VALUES[field](strategyOf(rollout)) || 'none'}`,
    ),
    ...checks
      .filter((each) => each.policy === name)
      .map(({ item }) => `requires the check ${item.name ?? item.preset ?? ''}`),
    ...hooks.filter((each) => each.policy === name).map(({ item }) => `requires the ${item.when} hook ${item.name}`),
    ...(hasApprovers(policy) ? [`leaves approvals to ${describeApprovers(policy)}`] : []),
    ...(windows.length > 0 ? [`allows releases ${windows.map(describeWindow).join('; ')}`] : []),
    ...freezes.map(({ from, to, reason }) => `freezes releases from ${from} to ${to}${reason ? ` (${reason})` : ''}`),
  ];
}

/** A sentence for each part that a policy adds to a Rollout. None has its full stop. */
export function describePolicies(rollout: Rollout): string[] {
  return policiesOf(rollout).flatMap((policy) => {
    const parts = partsFrom(rollout, policy);
    return (parts.length > 0 ? parts : ['selects it, and adds nothing']).map(
      (part) => `${policyId(policy.metadata.name)} ${part}`,
    );
  });
}
