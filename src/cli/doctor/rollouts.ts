import PQueue from 'p-queue';
import { asWritten } from '../../core/api/as-released.js';
import { ROLLOUTS } from '../../core/api/rollout.js';
import type { Wait } from '../../core/effects/outcome.js';
import { unlessCode } from '../../core/objects/api-error.js';
import { warningsAbout } from '../../core/reconcile/admit.js';
import type { Cluster } from '../../core/reconcile/ports.js';
import type { Facts } from '../../core/release/facts.js';
import { setupProblem } from '../../core/release/problems.js';
import type { KubeClient } from '../../kube/client.js';
import { findLeftovers, TRACED_TYPES } from '../cleanup/leftovers.js';
import { configurationNote, fixedConfiguration } from '../common/fixed-configuration.js';
import { listIfServed, listRollouts } from '../common/rollouts.js';
import { inspect, type Inspection } from '../inspection/inspect.js';
import { summaryOf } from '../inspection/summary.js';
import { finding, type Check, type Finding } from './check.js';

/** Checking one Rollout takes about ten requests, so only a few are checked at once. */
const CONCURRENCY = 5;

export const checkLeftovers: Check = async ({ client, namespace }) => {
  const forbidden = new Set<string>();
  const lists = TRACED_TYPES.map(async (type) => {
    const request = listIfServed(client, type, { namespace });
    // Without the list of Rollouts, every object that they created would look left over.
    const objects = await (type === ROLLOUTS ? request : unlessCode(403, request));
    if (!objects) forbidden.add(type.plural);
    return objects ?? [];
  });
  const leftovers = findLeftovers((await Promise.all(lists)).flat()).map(({ standIn: { metadata }, descriptions }) => {
    const advice = `See "sluice cleanup -n ${metadata.namespace ?? ''}"`;
    return finding('failed', `Rollout ${metadata.name} is gone, and left ${descriptions.join('; ')}. ${advice}`);
  });
  if (leftovers.length > 0) return leftovers;
  return finding('ok', forbidden.size > 0 ? `none, but you may not list ${[...forbidden].sort().join(', ')}` : 'none');
};

/** Without its policies, a Rollout that is valid may look as if it had no steps. */
function problemIn(facts: Facts): Wait | undefined {
  return setupProblem(facts.rollout.inForce?.unreadable ? { ...facts, invalid: undefined } : facts, true);
}

async function checkRollout(client: KubeClient, { facts, forbidden }: Inspection): Promise<Finding> {
  const rollout = asWritten(facts.rollout);
  if (forbidden.length > 0) return finding('skipped', `you may not read ${forbidden.join(', ')}`);
  const { state, message } = summaryOf(rollout);
  // The references are checked here rather than read from status, because the controller may be down.
  const problem = rollout.spec.disabled ? undefined : problemIn(facts);
  // Only the controller has the users' Lua scripts. If one is missing there, the Rollout is Stalled.
  if (problem && problem.reason !== 'ScriptMissing') return finding('failed', problem.message);
  if (state === 'Stalled') return finding('failed', message);
  if (rollout.status?.observedGeneration !== rollout.metadata.generation)
    return finding('warning', 'no controller has seen its last change');
  if (['Aborted', 'Detached', 'Disabled'].includes(state)) return finding('warning', message);
  const list: Cluster['list'] = (type, { namespace }) => listIfServed(client, type, { namespace });
  const risks = [
    ...(await warningsAbout({ list }, rollout, facts.workload.object)),
    ...(facts.routing?.warnings ?? []),
  ];
  if (risks.length > 0) return finding('warning', risks.join('. '));
  const { unreadable } = rollout.inForce ?? {};
  if (unreadable) return finding('skipped', `what it names exists, but you ${unreadable}, so its spec is not checked`);
  return finding('ok', 'what it names exists and fits together');
}

export const checkRollouts: Check = async ({ client, namespace }) => {
  const rollouts = await listRollouts(client, namespace);
  const findings = await new PQueue({ concurrency: CONCURRENCY }).addAll(
    rollouts.map((rollout) => async () => {
      const { namespace = '', name } = rollout.metadata;
      const inspection = await inspect(client, rollout, (facts) => [problemIn(facts), facts.routing?.warnings]);
      const note = configurationNote(fixedConfiguration(inspection.facts.workload.object));
      const found = [await checkRollout(client, inspection), ...(note ? [finding('note', note)] : [])];
      return found.map((each) => ({ subject: `Rollout ${namespace}/${name}`, ...each }));
    }),
  );
  return findings.length > 0 ? findings.flat() : finding('ok', 'none');
};
