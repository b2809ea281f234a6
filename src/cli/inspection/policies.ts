import type { CheckSpec } from '../../core/api/analysis.js';
import type { Hook } from '../../core/api/hooks.js';
import {
  DEFAULT_FIELDS,
  ROLLOUT_POLICIES,
  type PolicySpec,
  type Requirement,
  type RolloutPolicy,
} from '../../core/api/policy.js';
import type { Rollout } from '../../core/api/rollout.js';
import { nonEmpty } from '../../core/objects/json.js';
import { describeApprovers } from '../../core/policy/approvers.js';
import { policiesOf, policyId } from '../../core/policy/in-force.js';
import { closureOf, describeWindow } from '../../core/policy/windows.js';
import type { Facts } from '../../core/release/facts.js';
import { policyProblem } from '../../core/release/policies.js';

type Freeze = NonNullable<PolicySpec['freezes']>[number] & { current: boolean };

/** What one policy adds to a Rollout. It has only its name if it cannot be read. */
export interface PolicyView extends Pick<PolicySpec, 'approvers' | 'windows'> {
  name: string;
  /** Only those that the Rollout takes from it. */
  defaults?: PolicySpec['defaults'];
  /** The required ones, under the names that they run by. */
  checks?: CheckSpec[];
  hooks?: Hook[];
  /** Those that have not ended, soonest first. */
  freezes?: Freeze[];
}

function checkName({ name, preset }: CheckSpec): string {
  return name ?? preset ?? '';
}

/** The policy that requires the check or hook of this name. */
export function requirerOf({ inForce }: Rollout, list: 'checks' | 'hooks', name: string): string | undefined {
  const requirements: Requirement<CheckSpec>[] = inForce?.[list] ?? [];
  return requirements.find(({ item }) => checkName(item) === name)?.policy;
}

function policyView({ inForce }: Rollout, { metadata: { name }, spec }: RolloutPolicy, now: number): PolicyView {
  const own = <T>(all: Requirement<T>[] = []): T[] | undefined =>
    nonEmpty(all.filter(({ policy }) => policy === name).map(({ item }) => item));
  const taken = DEFAULT_FIELDS.filter((field) => inForce?.defaultsFrom[field] === name);
  const freezes = (spec.freezes ?? [])
    .filter(({ to }) => Date.parse(to) > now)
    .sort((a, b) => Date.parse(a.from) - Date.parse(b.from))
    .map((freeze) => ({ ...freeze, current: Date.parse(freeze.from) <= now }));
  return {
    name,
    defaults: nonEmpty(taken) && Object.fromEntries(taken.map((field) => [field, spec.defaults?.[field]])),
    checks: own(inForce?.checks),
    hooks: own(inForce?.hooks),
    approvers: spec.approvers,
    windows: nonEmpty(spec.windows ?? []),
    freezes: nonEmpty(freezes),
  };
}

export function policyViews(rollout: Rollout, now: number): PolicyView[] {
  if (rollout.inForce?.unreadable) return rollout.status?.policies?.map((name) => ({ name })) ?? [];
  return policiesOf(rollout).map((policy) => policyView(rollout, policy, now));
}

/** When every window is open and no freeze is left, if that is not now. */
export function closedUntil({ rollout, resource, time }: Facts): string | undefined {
  const closure = policyProblem(rollout, resource) ? undefined : closureOf(policiesOf(rollout), time.wall.toMillis());
  return closure?.opens ? new Date(closure.until).toISOString().replace('.000', '') : undefined;
}

export function policyCaveats(rollout: Rollout): string[] {
  const { unreadable } = rollout.inForce ?? {};
  if (unreadable) return [`You ${unreadable}, so what policies add to this Rollout is not shown.`];
  return (rollout.status?.policies ?? [])
    .filter((name) => !policiesOf(rollout).some(({ metadata }) => metadata.name === name))
    .map((name) => `${policyId(name)} has been deleted, and the controller has not seen that yet.`);
}

function describeChecks(checks: CheckSpec[]): string {
  return checks.map((check) => `${checkName(check)}${check.dryRun ? ' (dry run)' : ''}`).join(', ');
}

function describeDefaults({ steps, analysis, notifications, ...settings }: PolicyView['defaults'] = {}): string {
  const parts = [
    steps && 'steps',
    analysis && `analysis (${describeChecks(analysis.checks) || 'no checks'})`,
    notifications && 'notifications',
    ...Object.entries(settings).map(([field, value]) => `${field}: ${String(value)}`),
  ];
  return parts.filter(Boolean).join(', ');
}

function describeFreeze({ from, to, reason, current }: Freeze): string {
  return `${current ? 'now, until' : `${from} to`} ${to}${reason ? ` (${reason})` : ''}`;
}

/** Each part of a policy under a label, for text and the page. */
export function policyDetails(policy: PolicyView): [label: string, text: string][] {
  const { name, defaults, checks = [], hooks = [], approvers, windows = [], freezes = [] } = policy;
  const lines = {
    Defaults: [describeDefaults(defaults)],
    'Required checks': [describeChecks(checks)],
    'Required hooks': [hooks.map((hook) => `${hook.name} (${hook.when})`).join(', ')],
    Approvers: approvers ? [describeApprovers({ ...ROLLOUT_POLICIES, metadata: { name }, spec: { approvers } })] : [],
    Window: windows.map(describeWindow),
    Freeze: freezes.map(describeFreeze),
  };
  return Object.entries(lines).flatMap(([label, texts]) =>
    texts.filter(Boolean).map((text): [string, string] => [label, text]),
  );
}
