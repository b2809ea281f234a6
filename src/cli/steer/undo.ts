import { exitOf, running } from '../../core/api/release.js';
import type { ObjectName } from '../../core/objects/object.js';
import { ENDINGS } from '../../core/release/endings.js';
import type { Facts } from '../../core/release/facts.js';
import type { KubeClient } from '../../kube/client.js';
import { getRollout } from '../common/rollouts.js';
import { inspect } from '../inspection/inspect.js';
import { imagesOf, keptRevisions, type KeptRevision } from '../inspection/revisions.js';

/** Kubernetes' own order is the last resort: after a rollback, its previous revision is the bad one. */
function previous({ stored: { release, records }, workload }: Facts, kept: KeptRevision[]): string | undefined {
  if (release.stage !== 'Idle') return release.stableRevision ?? release.stablePodHash;
  const { history } = records;
  const promoted = history.filter(({ outcome }) => outcome === ENDINGS.Success.outcome);
  const failed = (name: string): boolean =>
    history.some(({ revision }) => revision === name) && !promoted.some(({ revision }) => revision === name);
  return (
    promoted.find(({ revision }) => revision === workload.revision)?.replaces ??
    kept.find(({ revision }) => revision !== workload.revision && !failed(revision))?.revision
  );
}

function describe({ revision, template }: KeptRevision): string {
  return `${revision} (${imagesOf(template.spec).join(', ')})`;
}

/** Resolves to a sentence that says what was done. */
export async function undo(client: KubeClient, name: ObjectName, toRevision: string | undefined): Promise<string> {
  const { facts, forbidden } = await inspect(client, await getRollout(client, name));
  const { workload, stored } = facts;
  const release = running(stored.release);
  const hint = forbidden.length > 0 ? `; you may not read ${forbidden.join(', ')}` : '';
  const refusal = (reason: string): Error => new Error(`cannot undo Rollout ${name.name}: ${reason}${hint}`);
  if (!workload.object) throw refusal(`${workload.resource} was not found`);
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
  if (target.revision === workload.revision) return `${workload.resource} is on revision ${describe(target)} already.`;

  // The controller's own writes raise the generation, so the template itself is what is tested.
  const body = [
    { op: 'test', path: '/spec/template', value: workload.object.spec.template },
    { op: 'replace', path: '/spec/template', value: target.template },
  ];
  await client.patch(workload.style.type, workload.object.metadata, { type: 'json', body });
  const effect =
    release?.stableRevision === target.revision && facts.held ? 'rolls the release back' : 'is a new release';
  return `${workload.resource} has the template of revision ${describe(target)} again, which ${effect}. If it comes from Git, revert it there too.`;
}
