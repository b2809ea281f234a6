import { PROMOTE } from '../../core/api/keys.js';
import { releaseOf } from '../../core/api/position.js';
import { running } from '../../core/api/release.js';
import { isDetached, type Rollout } from '../../core/api/rollout.js';
import { wasStable } from '../../core/release/history.js';
import type { Invocation } from '../common/invocation.js';
import { answer, type Request } from '../steer/actions.js';
import { groupStep, stepToPass } from './group.js';
import type { Summary } from './summary.js';

export interface Suggestion {
  purpose: string;
  command: string;
}

const PURPOSES = {
  attach: 'Carry on',
  resume: 'Carry on',
  promote: 'It was stable: skip the steps',
  override: 'Let it through',
  approve: 'End the pause',
  retry: 'Try it again',
  abort: 'Stop it',
  undo: 'Go back',
  doctor: 'Find the cause',
};

type Verb = keyof typeof PURPOSES;

const GROUP_PURPOSES: Partial<Record<Verb, string>> = {
  override: 'Let the group through',
  approve: "End the group's pause",
  retry: 'Try the group again',
};

export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Whether the release returns to a revision that has served before, as after `helm rollback`. */
function returnsToStable(rollout: Rollout): boolean {
  const release = running(releaseOf(rollout));
  if (!release || rollout.metadata.annotations?.[PROMOTE] !== undefined) return false;
  return wasStable(rollout.status?.history ?? [], release.revision);
}

function wouldChange(rollout: Rollout, request: Request): boolean {
  const answered = answer(rollout, request);
  return answered.kind === 'accepted' && answered.change !== undefined;
}

/** Whether the same command for its group would reach another member too. */
function suitsGroup(rollout: Rollout, others: Rollout[], verb: Verb): boolean {
  if (verb !== 'override' && verb !== 'approve' && verb !== 'retry') return false;
  const step = groupStep([rollout, ...others]);
  const reached = (member: Rollout): boolean =>
    wouldChange(member, { verb }) && (verb !== 'approve' || stepToPass(member) === step);
  return reached(rollout) && others.some(reached);
}

function verbsFor(rollout: Rollout, { state }: Summary): Verb[] {
  const { metadata, status } = rollout;
  // No steering hastens a deletion, and each such command needs the Rollout that is about to go.
  if (metadata.deletionTimestamp)
    return state === 'Stalled' || status?.observedGeneration !== metadata.generation ? ['doctor'] : [];
  if (isDetached(rollout)) return ['attach'];
  const wanted: Partial<Record<Verb, boolean>> = {
    promote: returnsToStable(rollout),
    override: ['Window', 'Freeze'].includes(status?.waitingFor?.reason ?? ''),
  };
  const verbs: Verb[] = (['resume', 'promote', 'override', 'approve', 'retry', 'abort'] as const).filter(
    (verb) => wanted[verb] !== false && wouldChange(rollout, { verb }),
  );
  if (['Aborted', 'Aborting'].includes(state) || (state === 'Promoting' && !verbs.includes('abort')))
    verbs.unshift('undo');
  return state === 'Stalled' || state === 'Unseen' ? [...verbs, 'doctor'] : verbs;
}

/** `others` is the rest of its group. */
export function suggestionsFor(
  rollout: Rollout,
  summary: Summary,
  invocation: Invocation,
  others: Rollout[] = [],
): Suggestion[] {
  const { name, namespace, revision, step } = summary;
  const { program, context, kubeconfig, kubeconfigList } = invocation;
  const flag = (key: string, value: string | number | undefined): string[] => (value ? [key, String(value)] : []);
  const environment = kubeconfigList ? `KUBECONFIG=${shellWord(kubeconfigList)} ` : '';
  const suggest = (verb: Verb, groupPurpose?: string): Suggestion => {
    const words = [
      verb,
      ...(verb === 'doctor' ? [] : [name]),
      ...(groupPurpose ? ['--group'] : []),
      ...flag('-n', namespace),
      // Pasted late or twice, the command is then refused and cannot hit the next step or release.
      ...(verb === 'doctor' ? [] : flag('--revision', revision)),
      // A timed step may pass while someone copies an abort, which is then no less wanted.
      ...(verb === 'doctor' || verb === 'abort' ? [] : flag('--step', step)),
      ...flag('--context', context),
      ...flag('--kubeconfig', kubeconfig),
    ];
    return {
      purpose: groupPurpose ?? PURPOSES[verb],
      command: `${environment}${program} ${words.map(shellWord).join(' ')}`,
    };
  };
  return verbsFor(rollout, summary).flatMap((verb) => [
    ...(suitsGroup(rollout, others, verb) ? [suggest(verb, GROUP_PURPOSES[verb])] : []),
    suggest(verb),
  ]);
}
