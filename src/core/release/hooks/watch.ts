import type { Hook, HookStatus } from '../../api/hooks.js';
import { exitOf, running, type ReleaseState } from '../../api/release.js';
import { hooksOf } from '../../api/rollout.js';
import { wait } from '../../effects/outcome.js';
import { isJudged } from '../checks.js';
import type { Facts, Records } from '../facts.js';
import { revisionName } from '../names.js';
import { after, inOrder, type Situation, type Task } from '../task.js';
import { HOOK_WAIT, hookResource } from './call.js';
import { jobsOf, withoutJob } from './jobs.js';
import { lacksNewPods } from './reach.js';
import { isPastLimit, totalFailures, withResult, type Update } from './results.js';

// A call outlasts the state that began it, so its end is taken in at the top of every stage.

function hookNamed({ rollout }: Facts, name: string): Hook | undefined {
  return hooksOf(rollout).find((each) => each.name === name);
}

/** Format 1 does not say which release a call is about. */
function isOf(release: ReleaseState, status: HookStatus): boolean {
  return (status.release ?? running(release)?.id) === running(release)?.id;
}

function hasFailed({ facts, release }: Situation, status: HookStatus): boolean {
  const hook = hookNamed(facts, status.name);
  return hook !== undefined && status.state === 'Failed' && isOf(release, status) && isPastLimit(hook, status);
}

function failedStatus(situation: Situation): HookStatus | undefined {
  if (!isJudged(situation.release)) return undefined;
  return [...situation.records.hooks.values()].find((each) => hasFailed(situation, each));
}

/** Which hook has failed the running release, and how. */
export function failedHook(situation: Situation): string | undefined {
  const [status, release] = [failedStatus(situation), running(situation.release)];
  if (!status || !release) return undefined;
  const count = totalFailures(status);
  const hook = `${hookNamed(situation.facts, status.name)?.when ?? ''} hook ${status.name}`;
  return `${revisionName(release)} failed ${hook}${count > 1 ? ` ${count} times` : ''}: ${status.error ?? ''}`;
}

function abandoned(status: HookStatus): HookStatus {
  return withoutJob(status.state === 'Calling' ? { ...status, state: 'Abandoned', retryAt: undefined } : status);
}

function followed(situation: Situation, stored: HookStatus): Update {
  const { facts, release } = situation;
  const hook = hookNamed(facts, stored.name);
  const status = hook?.job ? stored : withoutJob(stored);
  if (!hook) return { status };
  if (hook.when === 'Cleanup') return { status: release.stage === 'Stepping' ? abandoned(status) : status };
  if (release.stage === 'Stepping' && status.state === 'Calling' && lacksNewPods(hook, { ...situation, release }))
    return { status: abandoned(status) };
  const update = isJudged(release) && isOf(release, status) ? withResult(facts, hook, status) : { status };
  // The Job that has caused an abort stays for as long as the abort does, for its logs.
  const explains = hasFailed(situation, update.status) && (isJudged(release) || exitOf(release) === 'Abort');
  const goesOn = release.stage === 'Stepping' && isOf(release, status);
  return goesOn || (explains && !facts.leaving) ? update : { ...update, status: abandoned(update.status) };
}

function follow(name: string): Task<ReleaseState> {
  return (situation) => {
    const { hooks } = situation.records;
    const stored = hooks.get(name);
    if (!stored) return {};
    const { status, ...result } = followed(situation, stored);
    return status === stored ? result : { ...result, records: { hooks: new Map(hooks).set(name, status) } };
  };
}

/** Takes in what has ended, and gives up what is no longer wanted. A wait means that the release must go no further. */
export const watchHooks: Task<ReleaseState> = (stored) => {
  const result = inOrder(...[...stored.records.hooks.keys()].map(follow))(stored);
  const situation = after(stored, result);
  const failed = stored.facts.held && !result.outcome ? failedStatus(situation) : undefined;
  if (!failed) return result;
  const message = `the abort, since ${failedHook(situation) ?? ''}`;
  return { ...result, outcome: wait(HOOK_WAIT, hookResource(failed.name), message, { nature: 'planned' }) };
};

/** One that the spec has lost stays until its Job is gone, so that a new process knows to look for Jobs. */
export function hookStatuses(facts: Facts, { hooks }: Records): HookStatus[] {
  const mayHaveJob = ({ name, job }: HookStatus): boolean =>
    jobsOf(facts, name).length > 0 || (job !== undefined && facts.snapshot.hooks.unreadable !== undefined);
  return [
    ...hooksOf(facts.rollout).flatMap(({ name }) => hooks.get(name) ?? []),
    ...[...hooks.values()].filter((each) => !hookNamed(facts, each.name) && mayHaveJob(each)),
  ];
}
