import type { Rollout } from '../../core/api/rollout.js';
import { resourceId } from '../../core/objects/object.js';
import type { KubeClient } from '../../kube/client.js';
import { span } from '../common/durations.js';
import type { GroupName } from '../common/group-command.js';
import { listRollouts } from '../common/rollouts.js';
import { groupStep, readGroup, stepToPass, type Group } from '../inspection/group.js';
import { readWorkload } from '../inspection/live-workload.js';
import { pendingAborts } from '../inspection/pending-aborts.js';
import { poll } from './poll.js';
import { awaitedOf, isSeen, judge, type Awaited, type Goal, type Verdict, type WaitOptions } from './verdict.js';

const WORST_FIRST = ['failed', 'pending', 'done', 'over'] as const;

interface MemberVerdict extends Verdict {
  name: string;
  /** The step that it has yet to pass. Unset while its status is not of its template. */
  step?: number;
}

interface Round {
  members: MemberVerdict[];
  kind: Verdict['kind'];
  /** Whether the result is a failure that other members have yet to follow. */
  spreading: boolean;
}

/** A member that has passed the group's step will not ask for an approval of it, and waits for those that do. */
function kindOf(members: MemberVerdict[], goal: Goal, step: number): Verdict['kind'] {
  const asked = goal === 'approval' && members.some((each) => each.kind === 'done' && each.step === step);
  const counted = members.filter((each) => !(asked && each.kind === 'pending' && (each.step ?? 0) > step));
  return WORST_FIRST.find((kind) => counted.some((each) => each.kind === kind)) ?? 'over';
}

/** Each call reads the group, and judges its first members by the templates that they had at the first call. */
function observer(client: KubeClient, group: Group, goal: Goal): () => Promise<Round> {
  const awaitedBy = new Map<string, Awaited>();
  return async () => {
    // The workloads come first, as for one Rollout.
    const workloads = await Promise.all(group.members.map((member) => readWorkload(client, member)));
    const rollouts = await listRollouts(client, group.namespace, group.name);
    const members = group.members.map(({ metadata: { name }, spec }: Rollout, index): MemberVerdict => {
      const [rollout, workload] = [rollouts.find(({ metadata }) => metadata.name === name), workloads[index]];
      if (!rollout) return { name, kind: 'failed', message: 'it was deleted, or has left the group' };
      if (!workload)
        return {
          name,
          kind: 'failed',
          message: `${resourceId(spec.workloadRef, spec.workloadRef.name)} does not exist`,
        };
      const awaited = awaitedBy.get(name) ?? awaitedOf(rollout, workload, goal);
      awaitedBy.set(name, awaited);
      const step = isSeen(rollout, workload) ? stepToPass(rollout) : undefined;
      return { name, step, ...judge({ rollout, workload }, awaited) };
    });
    const kind = kindOf(members, goal, groupStep(rollouts));
    const mayFollow = kind === 'failed' && members.some((each) => each.kind !== 'failed' && each.step !== Infinity);
    return { members, kind, spreading: mayFollow && (await pendingAborts(client, rollouts)).length > 0 };
  };
}

function lineOf({ name, message }: MemberVerdict): string {
  return `Rollout ${name}: ${message}`;
}

/** Follows every member's template. The verdict is the worst of theirs, and comes with a line for each. */
export async function waitForGroup(
  client: KubeClient,
  { namespace, ...named }: GroupName & { namespace: string },
  { goal, timeoutSeconds }: WaitOptions,
  report: (progress: string) => void,
): Promise<Verdict & { members: string[] }> {
  const deadline = performance.now() + timeoutSeconds * 1000;
  const group = await readGroup(client, namespace, named);
  const look = observer(client, group, goal);
  let round = await look();
  let [reported, lines]: [string[], string[]] = [[], round.members.map(lineOf)];
  while (round.kind === 'pending' || round.spreading) {
    for (const line of lines) if (!reported.includes(line)) report(line);
    reported = lines;
    const next = await poll(deadline, look);
    if (!next) break;
    if (typeof next !== 'string') round = next;
    lines = typeof next === 'string' ? [next] : next.members.map(lineOf);
  }
  const headlines = {
    failed: `the release of the group ${group.name} failed`,
    pending: `timed out after ${span(timeoutSeconds * 1000)}, waiting for the group ${group.name}`,
    done: `The group ${group.name} ${goal === 'end' ? 'is done' : 'awaits approval'}.`,
    over: `No approval is due in the group ${group.name}.`,
  };
  return { kind: round.kind, message: headlines[round.kind], members: lines };
}
