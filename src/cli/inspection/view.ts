import type { CheckStatus } from '../../core/api/analysis.js';
import type { Actor } from '../../core/api/history.js';
import { running, stepPositionOf } from '../../core/api/release.js';
import type { Rollout } from '../../core/api/rollout.js';
import { nonEmpty } from '../../core/objects/json.js';
import { policyId } from '../../core/policy/in-force.js';
import type { Facts } from '../../core/release/facts.js';
import type { Invocation } from '../common/invocation.js';
import type { Tone } from '../common/terminal.js';
import { describeStaleness, type Staleness } from './heartbeat.js';
import { hookViews, type HookView } from './hooks.js';
import type { Inspection } from './inspect.js';
import { closedUntil, policyCaveats, policyViews, requirerOf, type PolicyView } from './policies.js';
import { historyOf, podGroups, releasedImages, type PodGroup, type Release } from './revisions.js';
import { suggestionsFor, type Suggestion } from './suggestions.js';
import { summaryOf, type Summary } from './summary.js';
import { describeTraffic, finalisationOf, stepViews, type Finalisation, type StepView } from './timeline.js';
import { describeRequirer } from './words.js';

export type CheckView = Pick<
  CheckStatus,
  'name' | 'verdict' | 'measurement' | 'message' | 'value' | 'source' | 'dryRun'
> & {
  /** The policy that requires it. */
  requiredBy?: string;
};

/** All that `status` and the page show, and what `status -o json` prints. */
export interface RolloutView extends Summary {
  startedAt?: string;
  /** These four are of the running release. */
  changeCause?: string;
  actors?: Actor[];
  overridden?: boolean;
  abortedWith?: string;
  steps: StepView[];
  policies?: PolicyView[];
  /** Set outside the policies' windows, and in a freeze. */
  closedUntil?: string;
  /** The rest of its group. */
  members?: Summary[];
  finalisation?: Finalisation;
  pods: PodGroup[];
  traffic: string;
  /** Of the running release, or else of the last. */
  analysis?: { step: number; checks: CheckView[] };
  hooks?: HookView[];
  history: Release[];
  next: Suggestion[];
  /** Why part of this may be missing or old, and what puts requests at risk. */
  caveats: string[];
}

/** A check that has passed goes on being measured, so its latest measurement can matter more than its verdict. */
export function checkTone({ verdict, measurement = 'Pass', dryRun }: CheckView): Tone {
  if (verdict === 'Failed') return dryRun ? 'attention' : 'bad';
  if (verdict === 'Skipped') return 'idle';
  if (measurement !== 'Pass') return 'attention';
  return verdict === 'Passed' ? 'good' : 'busy';
}

function checkView(
  rollout: Rollout,
  { name, verdict, measurement, message, value, source, dryRun }: CheckStatus,
): CheckView {
  return {
    name,
    verdict,
    measurement,
    message,
    value,
    source,
    dryRun,
    requiredBy: requirerOf(rollout, 'checks', name),
  };
}

export function checkTitle({ name, source, dryRun, requiredBy }: CheckView): string {
  return `${name}${source ? ` from ${source}` : ''}${dryRun ? ' (dry run)' : ''}${describeRequirer(requiredBy)}`;
}

/** Such as "from RolloutPolicy/production", if the steps are not the Rollout's own. */
export function stepsSource({ policies = [], stepCount }: RolloutView): string | undefined {
  if (stepCount === undefined) return 'from a policy that you may not read';
  const source = policies.find(({ defaults }) => defaults?.steps);
  return source && `from ${policyId(source.name)}`;
}

export function describeClosure({ closedUntil: until, overridden }: RolloutView): string | undefined {
  return until && `Closed until ${until}${overridden ? ', but not for this release' : ''}`;
}

export function analysisScope({ analysis, revision }: RolloutView): string {
  return `step ${analysis?.step ?? 0}${revision ? '' : ' of the last release'}`;
}

function trafficOf({ rollout, routing, stored: { release } }: Facts): string {
  const weight = rollout.status?.canaryWeight ?? 0;
  if (!routing) return 'No route is managed, so requests follow the pod count';
  if (weight > 0) return `${weight}% to the canary, ${100 - weight}% to the stable Service`;
  const { matches, mirror } = (release.stage !== 'Idle' && stepPositionOf(release).desired.traffic) || {};
  if (mirror && routing.feedsCanary) return `All to the stable Service, with ${mirror}% copied to the canary`;
  if (matches && routing.feedsCanary) return `To the canary: ${describeTraffic({ matches })}`;
  return 'All to the stable Service';
}

export function viewOf({ facts, forbidden, group }: Inspection, invocation: Invocation): RolloutView {
  const { rollout, stored } = facts;
  const { analysis } = stored.records;
  const summary = summaryOf(rollout);
  const release = running(stored.release);
  const others = group?.filter(({ metadata }) => metadata.name !== summary.name);
  const behind = rollout.status && rollout.status.observedGeneration !== rollout.metadata.generation;
  return {
    ...summary,
    images: releasedImages(facts),
    startedAt: release?.startedAt,
    changeCause: release?.changeCause,
    actors: rollout.status?.actors,
    overridden: release?.overridden,
    abortedWith: release?.abortedWith,
    steps: stepViews(rollout),
    policies: nonEmpty(policyViews(rollout, facts.time.wall.toMillis())),
    closedUntil: closedUntil(facts),
    members: others?.map(summaryOf),
    finalisation: finalisationOf(facts),
    pods: podGroups(facts),
    traffic: trafficOf(facts),
    analysis: analysis && { step: analysis.step, checks: analysis.checks.map((check) => checkView(rollout, check)) },
    hooks: nonEmpty(hookViews(facts)),
    history: historyOf(facts),
    next: suggestionsFor(rollout, summary, invocation, others),
    caveats: [
      ...(rollout.status?.conditions ?? []).flatMap(({ type, message }) =>
        type === 'MayLoseRequests' ? `${message}.` : [],
      ),
      ...(behind ? ['The controller has not seen the last change to this Rollout.'] : []),
      ...(forbidden.length > 0 ? [`You may not read ${forbidden.join(', ')}, so this is incomplete.`] : []),
      ...policyCaveats(rollout),
      ...(summary.group && !group ? ['You may not list rollouts, so the rest of its group is not shown.'] : []),
    ],
  };
}

export function withStaleness(view: RolloutView, stale: Staleness | undefined): RolloutView {
  return stale ? { ...view, caveats: [describeStaleness(stale), ...view.caveats] } : view;
}
