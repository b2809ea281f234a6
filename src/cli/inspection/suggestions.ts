import { isDetached, type Rollout } from '../../core/api/rollout.js';
import { answer } from '../steer/actions.js';
import type { Summary } from './summary.js';

/** How a suggested command reaches the same cluster. */
export interface Invocation {
  program: string;
  kubeconfig?: string;
  context?: string;
}

export interface Suggestion {
  purpose: string;
  command: string;
}

const PURPOSES = {
  attach: 'Carry on',
  resume: 'Carry on',
  approve: 'End the pause',
  retry: 'Try it again',
  abort: 'Stop it',
  undo: 'Go back',
  doctor: 'Find the cause',
};

type Verb = keyof typeof PURPOSES;

export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

function verbsFor(rollout: Rollout, { state }: Summary): Verb[] {
  if (isDetached(rollout)) return ['attach'];
  const verbs: Verb[] = (['resume', 'approve', 'retry', 'abort'] as const).filter((verb) => {
    const answered = answer(rollout, { verb });
    return answered.kind === 'accepted' && answered.change;
  });
  if (['Aborted', 'Aborting'].includes(state) || (state === 'Promoting' && !verbs.includes('abort')))
    verbs.unshift('undo');
  return state === 'Stalled' || state === 'Unseen' ? [...verbs, 'doctor'] : verbs;
}

export function suggestionsFor(rollout: Rollout, summary: Summary, invocation: Invocation): Suggestion[] {
  const { name, namespace, revision } = summary;
  const flag = (key: string, value: string | undefined): string[] => (value ? [key, value] : []);
  return verbsFor(rollout, summary).map((verb) => {
    const words = [
      verb,
      ...(verb === 'doctor' ? [] : [name]),
      ...flag('-n', namespace),
      // Pasted late, the command is then refused and cannot hit the next release.
      ...flag('--revision', ['approve', 'retry', 'abort'].includes(verb) ? revision : undefined),
      ...flag('--context', invocation.context),
      ...flag('--kubeconfig', invocation.kubeconfig),
    ];
    return { purpose: PURPOSES[verb], command: `${invocation.program} ${words.map(shellWord).join(' ')}` };
  });
}
