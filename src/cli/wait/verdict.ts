import { APPROVE, PROMOTE } from '../../core/api/keys.js';
import { releaseOf } from '../../core/api/position.js';
import { exitOf, expectedTemplate, running, type Release, type Stepping } from '../../core/api/release.js';
import { stepsOf, subStatusOf, type Rollout } from '../../core/api/rollout.js';
import type { WorkloadObject } from '../../core/api/workload-kinds.js';
import { imagesOf } from '../../core/objects/pods.js';
import { ENDINGS } from '../../core/release/endings.js';
import { nextStep } from '../../core/release/machine/events.js';
import { revisionName } from '../../core/release/names.js';
import { abortSentence, outcomeSentence } from '../../core/release/sentences.js';
import { markedBy } from '../../core/workloads/hold-record.js';
import { templateRevision } from '../../core/workloads/template.js';
import { isHeldAsAborted } from '../inspection/live-workload.js';
import { revisionInRelease, summaryOf } from '../inspection/summary.js';

export type Goal = 'end' | 'approval';

export interface WaitOptions {
  goal: Goal;
  timeoutSeconds: number;
}

export interface Verdict {
  /** `over`: nothing failed, but there will be no approval to wait for. */
  kind: 'done' | 'failed' | 'pending' | 'over';
  message: string;
}

export interface Observed {
  workload: WorkloadObject | undefined;
  rollout: Rollout;
}

export interface Awaited {
  goal: Goal;
  revision: string;
  /** What messages call it. */
  name: string;
  /** Whether a release was under way when the wait began. If not, what history says is old. */
  releasing: boolean;
}

function nameOfTemplate({ spec: { template } }: WorkloadObject): string {
  return revisionName({ revision: templateRevision(template), images: imagesOf(template.spec) });
}

export function awaitedOf(rollout: Rollout, workload: WorkloadObject, goal: Goal): Awaited {
  const release = releaseOf(rollout);
  const releasing = markedBy(workload) !== undefined || (release.stage !== 'Idle' && exitOf(release) !== 'Leftovers');
  return { goal, revision: templateRevision(workload.spec.template), name: nameOfTemplate(workload), releasing };
}

function ending({ status }: Rollout, { revision, name, releasing }: Awaited): Verdict {
  const [last] = status?.history ?? [];
  if (last?.revision === revision && last.outcome === ENDINGS.Success.outcome)
    return { kind: 'done', message: `${outcomeSentence(last)}.` };
  // A revert after an abort adds nothing to history.
  if (last?.replaces === revision && [ENDINGS.Rollback.outcome, ENDINGS.Abort.outcome].includes(last.outcome))
    return { kind: 'done', message: `${outcomeSentence(last)}, and the workload is back on ${name}.` };
  if (releasing && last?.revision === revision) return { kind: 'failed', message: outcomeSentence(last) };
  const unheld = status?.conditions?.find((each) => each.type === 'Unheld' && each.status === 'True');
  return { kind: 'done', message: `There is nothing to release.${unheld ? ` ${unheld.message}.` : ''}` };
}

/** Status goes on asking for an approval until the controller has read the answer. */
function isAnswered(rollout: Rollout, { revision, step }: Stepping): boolean {
  const { annotations = {} } = rollout.metadata;
  const { currentStepState, nextStepIndex = 0 } = subStatusOf(rollout) ?? {};
  const jumps = nextStepIndex !== nextStep(rollout, step) && stepsOf(rollout)[nextStepIndex - 1] !== undefined;
  const commanded = [revision, revisionInRelease(rollout) ?? revision].some(
    (name) => annotations[APPROVE] === `${name}/${step}` || annotations[PROMOTE] === name,
  );
  return commanded || jumps || currentStepState === 'StepReady';
}

function progress(rollout: Rollout, release: Release, { goal, name }: Awaited): Verdict {
  if (goal === 'end' || release.stage !== 'Stepping' || rollout.status?.waitingFor?.reason !== 'Approval')
    return { kind: 'pending', message: summaryOf(rollout).message };
  if (isAnswered(rollout, release))
    return { kind: 'pending', message: `Waiting for the controller to leave step ${release.step}` };
  return {
    kind: 'done',
    message: `${name} awaits approval at step ${release.step} of ${stepsOf(rollout).length}.`,
  };
}

/** Status counts only if it tells of the live template and of the Rollout's present spec. */
export function isSeen(rollout: Rollout, workload: WorkloadObject): boolean {
  const { metadata, status } = rollout;
  const release = running(releaseOf(rollout));
  const seen = release
    ? [release.revision, expectedTemplate(release)].includes(templateRevision(workload.spec.template))
    : markedBy(workload) !== metadata.name;
  return seen && status?.observedGeneration === metadata.generation;
}

export function judge({ workload, rollout }: Observed, awaited: Awaited): Verdict {
  const { goal, revision, name } = awaited;
  const release = running(releaseOf(rollout));
  if (!workload) return { kind: 'failed', message: 'the workload was deleted' };
  const live = templateRevision(workload.spec.template);
  if (live !== revision)
    return {
      kind: 'failed',
      message: `the template was changed from ${name} to ${nameOfTemplate(workload)} meanwhile`,
    };
  if (isHeldAsAborted(rollout, workload)) {
    const known = release?.revision === revision && release.stage !== 'Clearing';
    return { kind: 'failed', message: known ? abortSentence(release, rollout.status?.actors) : `${name} was aborted` };
  }
  if (!isSeen(rollout, workload)) return { kind: 'pending', message: `Waiting for the controller to see ${name}` };
  if (release) return progress(rollout, release, awaited);
  const { kind, message } = ending(rollout, awaited);
  return kind === 'done' && goal === 'approval'
    ? { kind: 'over', message: `${message} No approval is due.` }
    : { kind, message };
}
