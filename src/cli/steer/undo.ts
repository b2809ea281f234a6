import { exitOf, running } from '../../core/api/release.js';
import type { ObjectName } from '../../core/objects/object.js';
import { imagesOf } from '../../core/objects/pods.js';
import { ENDINGS, SUPERSEDED } from '../../core/release/endings.js';
import type { Facts } from '../../core/release/facts.js';
import type { KubeClient } from '../../kube/client.js';
import { approverRefusal, causeOf } from '../common/approver-refusal.js';
import { getRollout } from '../common/rollouts.js';
import { inspect } from '../inspection/inspect.js';
import { keptRevisions, type KeptRevision } from '../inspection/revisions.js';
import { revisionInRelease } from '../inspection/summary.js';
import { unmet, type Expectation } from './expectation.js';
import { skipSteps } from './skip-steps.js';
import { setTemplate } from './template.js';

const FAILURES = [ENDINGS.Abort.outcome, ENDINGS.Rollback.outcome, SUPERSEDED];

/** Kubernetes' own order is the last resort: after a rollback, its previous revision is the bad one. */
function previous({ stored: { release, records }, workload }: Facts, kept: KeptRevision[]): string | undefined {
  if (release.stage !== 'Idle') return release.stableRevision ?? release.stablePodHash;
  const { history } = records;
  const shipped = history.filter(({ outcome }) => !FAILURES.includes(outcome));
  const failed = (name: string): boolean =>
    history.some(({ revision }) => revision === name) &&
    !shipped.some(({ revision }) => revision === name) &&
    !history.some(({ replaces }) => replaces === name);
  return (
    shipped.find(({ revision }) => revision === workload.revision)?.replaces ??
    kept.find(({ revision }) => revision !== workload.revision && !failed(revision))?.revision
  );
}

function describe({ revision, template }: KeptRevision): string {
  return `${revision} (${imagesOf(template.spec).join(', ')})`;
}

export interface UndoOptions extends Expectation {
  toRevision?: string;
  now?: boolean;
}

/** What is undone is the live template, which may be newer than status, or have no release any more. */
function passed({ rollout, workload, stored }: Facts, expected: Expectation): string | undefined {
  const { revision, step } = expected;
  const release = running(stored.release);
  const name = workload.publicRevision(workload);
  const names = [
    name,
    workload.revision,
    ...(release?.revision === workload.revision ? [revisionInRelease(rollout)] : []),
  ];
  if (revision !== undefined && !names.includes(revision))
    return `${workload.resource} is on revision ${name}, not ${revision}`;
  return unmet(rollout, { step });
}

async function withoutSteps(client: KubeClient, { rollout }: Facts, revision: string, done: string): Promise<string> {
  try {
    if (!(await skipSteps(client, rollout.metadata, revision))) return '';
  } catch (error) {
    const advice = approverRefusal(error) ? 'It goes through them unless an approver runs promote' : 'Use promote';
    throw new Error(`${done}, but its steps are not skipped: ${causeOf(error)}. ${advice}`);
  }
  return rollout.spec.strategy.paused
    ? ' Its steps are skipped once you resume the Rollout.'
    : ' Its steps are skipped.';
}

/** Resolves to a sentence that says what was done. */
export async function undo(client: KubeClient, name: ObjectName, options: UndoOptions = {}): Promise<string> {
  const { toRevision, now } = options;
  const { facts, forbidden } = await inspect(client, await getRollout(client, name));
  const { workload, stored } = facts;
  const release = running(stored.release);
  const hint = forbidden.length > 0 ? `; you may not read ${forbidden.join(', ')}` : '';
  const refusal = (reason: string): Error => new Error(`cannot undo Rollout ${name.name}: ${reason}${hint}`);
  if (!workload.object) throw refusal(`${workload.resource} was not found`);
  const late = passed(facts, options);
  if (late) throw refusal(late);
  if (!toRevision && (exitOf(stored.release) === 'Rollback' || release?.alreadyUpdated !== undefined))
    throw refusal('it is being rolled back already');
  // With no release yet, the template is about to be released and history does not yet say what it replaces.
  if (!toRevision && !release && workload.heldBy) throw refusal('the controller has not seen the new template yet');

  const kept = keptRevisions(facts);
  const wanted = toRevision ?? previous(facts, kept);
  if (!wanted) throw refusal(`${workload.resource} has no earlier revision`);
  const target = kept.find(({ isCalled }) => isCalled(wanted));
  if (!target)
    throw refusal(`${workload.resource} keeps no revision ${wanted}, only ${kept.map(describe).join(', ') || 'none'}`);
  const skip = async (done: string): Promise<string> => (now ? withoutSteps(client, facts, target.revision, done) : '');
  if (target.revision === workload.revision) {
    const already = `${workload.resource} is on revision ${describe(target)} already`;
    return `${already}.${await skip(already)}`;
  }
  await setTemplate(client, workload.style.type, workload.object, { template: target.template, earlier: true });
  const effect =
    release?.stableRevision === target.revision && facts.held ? 'rolls the release back' : 'is a new release';
  const done = `${workload.resource} has the template of revision ${describe(target)} again`;
  return `${done}, which ${effect}.${await skip(done)} If it comes from Git, revert it there too.`;
}
