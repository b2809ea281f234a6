import { setTimeout as sleep } from 'node:timers/promises';
import { releaseOf } from '../../core/api/position.js';
import { running } from '../../core/api/release.js';
import type { Rollout } from '../../core/api/rollout.js';
import type { KubeClient } from '../../kube/client.js';
import { causeOf } from '../common/approver-refusal.js';
import { span } from '../common/durations.js';
import type { GroupName } from '../common/group-command.js';
import { listRollouts, NoSuchRollout } from '../common/rollouts.js';
import { groupStep, readGroup, stepToPass, type Group } from '../inspection/group.js';
import { pendingAborts } from '../inspection/pending-aborts.js';
import { summaryOf } from '../inspection/summary.js';
import type { GroupVerb } from './actions.js';
import { act, answerFor, Refused } from './apply-action.js';
import { unmet, type Expectation } from './expectation.js';

const POLL_MS = 200;
const ABORTS_TIMEOUT_MS = 30_000;

export interface GroupRequest extends Expectation {
  verb: GroupVerb;
}

/**
 * Waits until the controller has begun every abort that is due. A member that is not aborted yet cannot be retried,
 * and would go back a moment later; and an abort that begins after another member's retry takes that back too.
 */
async function afterAborts(client: KubeClient, group: Group): Promise<Group> {
  const deadline = performance.now() + ABORTS_TIMEOUT_MS;
  for (let { members } = group; ; members = await listRollouts(client, group.namespace, group.name)) {
    const pending = await pendingAborts(client, members);
    if (pending.length === 0) return { ...group, members };
    if (performance.now() > deadline) {
      const late = `the controller has not caught up with ${pending.join(', ')} within ${span(ABORTS_TIMEOUT_MS)}`;
      throw new Error(`cannot retry the group ${group.name}: ${late}. Nothing was changed`);
    }
    await sleep(POLL_MS);
  }
}

/** Each member has a revision of its own, so one is enough to meet an expectation: the named one, if there is one. */
function unmetByGroup({ members }: Group, named: GroupName, request: GroupRequest): string | undefined {
  const { verb, revision, step } = request;
  const reached = groupStep(members);
  if (verb === 'approve' && step !== undefined && reached !== step && reached !== Infinity)
    return `it is at step ${reached}, not ${step}; if you still mean it, give --step ${reached}`;
  const asked = members.filter(({ metadata }) => !('groupOf' in named) || metadata.name === named.groupOf);
  // A member that has passed the step before is still at that one.
  const expected = verb === 'approve' ? { revision } : { revision, step };
  const reasons = asked.map((member) => [member.metadata.name, unmet(member, expected)]);
  return reasons.every(([, reason]) => reason) ? reasons.map((each) => each.join(': ')).join('; ') : undefined;
}

/** Acts on the release, and approves the step, that the member had when the group was read, or does nothing. */
async function actOnMember(client: KubeClient, { members }: Group, member: Rollout, verb: GroupVerb): Promise<string> {
  const { metadata } = member;
  const answered = await answerFor(client, member, { verb });
  if (answered.kind === 'refused') throw new Refused(verb, metadata, answered.reason);
  const revision = running(releaseOf(member))?.revision;
  if (verb !== 'approve') return act(client, metadata, { verb }, { revision });
  const step = groupStep(members);
  if (stepToPass(member) === Infinity)
    throw new Refused(verb, metadata, `it holds nobody up (${summaryOf(member).message})`);
  if (stepToPass(member) > step)
    throw new Refused(verb, metadata, `it is ahead of its group, which is at step ${step}`);
  return act(client, metadata, { verb }, { revision, step });
}

/** Reports a sentence for each member. Rejects, once all have been tried, if a write failed or none was to be made. */
export async function actOnGroup(
  client: KubeClient,
  { namespace, ...named }: GroupName & { namespace: string },
  request: GroupRequest,
  report: (sentence: string) => void,
): Promise<void> {
  const { verb } = request;
  const found = await readGroup(client, namespace, named);
  const group = verb === 'retry' ? await afterAborts(client, found) : found;
  const refusal = (reason: string): Error => new Error(`cannot ${verb} the group ${group.name}: ${reason}`);
  const passed = unmetByGroup(group, named, request);
  if (passed) throw refusal(passed);
  const done: string[] = [];
  const failures: string[] = [];
  for (const member of group.members) {
    const { name } = member.metadata;
    try {
      report(await actOnMember(client, group, member, verb));
      done.push(name);
    } catch (error) {
      if (error instanceof Refused) report(`Rollout ${name} is skipped: ${error.reason}.`);
      else if (error instanceof NoSuchRollout) report(`Rollout ${name} is skipped: it has been deleted.`);
      else failures.push(`Rollout ${name}: ${causeOf(error)}`);
    }
  }
  const extent = done.length > 0 ? `it is done only for ${done.join(', ')}` : 'it is done for no member';
  if (failures.length > 0) throw refusal([extent, ...failures].join('\n'));
  if (done.length === 0) throw refusal('that applies to no member now');
}
