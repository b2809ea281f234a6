import { inWords } from '../../core/objects/text.js';
import { policyId } from '../../core/policy/in-force.js';
import { waitTime, span } from '../common/durations.js';
import { paint, table, type Cell, type Tone } from '../common/terminal.js';
import { describeHook, hookTitle, hookTone } from '../inspection/hooks.js';
import { policyDetails } from '../inspection/policies.js';
import { readiness } from '../inspection/revisions.js';
import { toneOf } from '../inspection/summary.js';
import type { Progress } from '../inspection/timeline.js';
import {
  analysisScope,
  checkTitle,
  checkTone,
  describeClosure,
  stepsSource,
  type RolloutView,
} from '../inspection/view.js';
import {
  describeEnd,
  describeExit,
  describeRevision,
  describeStep,
  releaseDetails,
  stateName,
} from '../inspection/words.js';

const MARKS: Record<Progress, { text: string; tone: Tone }> = {
  done: { text: '✓', tone: 'good' },
  current: { text: '▶', tone: 'busy' },
  pending: { text: '·', tone: 'idle' },
  skipped: { text: '-', tone: 'idle' },
  stopped: { text: '✗', tone: 'bad' },
};
const STEPS_HEADER: Cell[] = ['', ...['#', 'PODS', 'TRAFFIC', 'PAUSE'].map((text): Cell => ({ text, tone: 'idle' }))];

function section(title: string, rows: Cell[][]): string[] {
  return rows.length > 0 ? ['', paint(title, 'strong'), ...table(rows, '  ')] : [];
}

function labelled(lines: [label: string, text: string][]): Cell[][] {
  return lines.map(([label, text]) => [{ text: label, tone: 'idle' }, text]);
}

function policies(view: RolloutView): string[] {
  const closure = describeClosure(view);
  const each = (view.policies ?? []).flatMap((policy) => [
    paint(`  ${policyId(policy.name)}`),
    ...table(labelled(policyDetails(policy)), '    '),
  ]);
  const closed = closure ? [paint(`  ${closure}`, 'attention')] : [];
  return each.length > 0 ? ['', paint('Policies', 'strong'), ...closed, ...each] : [];
}

function group({ group: name = '', members }: RolloutView): string[] {
  const rows = members?.map((member): Cell[] => [
    member.name,
    { text: stateName(member.state), tone: toneOf(member.state) },
    describeStep(member) ?? '-',
    member.message,
  ]);
  return section(`Group ${name}`, rows?.length === 0 ? [['No other member']] : (rows ?? []));
}

function lastRelease({ history: [last] }: RolloutView, now: number): string[] {
  if (!last) return [];
  const ending = `${inWords(last.outcome)} ${describeEnd(last, now)}`;
  return section(`Last release: ${describeRevision(last) ?? ''}`, [
    [{ text: 'Outcome', tone: 'idle' }, ending],
    ...labelled(releaseDetails(last)),
  ]);
}

export function statusText(view: RolloutView, now: number): string[] {
  const { namespace, name, state, waitingFor, finalisation } = view;
  const revision = describeRevision(view);
  const stepsTitle = [revision ? `Steps of ${revision}` : 'Steps', stepsSource(view)].filter(Boolean).join(', ');
  const clock = waitingFor ? waitTime(waitingFor, now) : '';
  const row = (progress: Progress, ...cells: Cell[]): Cell[] => {
    const time: Cell = progress === 'current' && clock ? { text: clock, tone: 'busy' } : '';
    return [MARKS[progress], ...cells, progress === 'skipped' ? { text: 'skipped', tone: 'idle' } : time];
  };
  const steps = view.steps.map((each) => row(each.progress, String(each.step), each.pods, each.traffic, each.pause));
  const exit = (finalisation?.steps ?? []).map(({ progress, title, resource, graceSeconds }) =>
    row(progress, title, resource, graceSeconds > 0 ? `grace ${span(graceSeconds * 1000)}` : ''),
  );
  const next = view.next.map(({ purpose, command }): Cell[] => [{ text: purpose, tone: 'idle' }, command]);
  const pods = view.pods.map((group) => [group.role, group.revision, readiness(group), group.images.join(', ')]);
  const checks = (view.analysis?.checks ?? []).map((check) => [
    { text: check.verdict, tone: checkTone(check) },
    checkTitle(check),
    check.message,
  ]);
  const hooks = (view.hooks ?? []).map((hook) => [
    { text: hook.state, tone: hookTone(hook) },
    hookTitle(hook),
    hook.when,
    describeHook(hook, namespace),
  ]);
  return [
    `${paint(`${namespace}/${name}`, 'strong')}  ${paint(stateName(state), toneOf(state))}  ${paint(`${view.workload}, ${view.style} style`, 'idle')}`,
    paint(clock ? `${view.message} (${clock})` : view.message),
    ...[view.deletion ?? [], view.caveats].flat().map((caveat) => paint(caveat, 'attention')),
    ...section(stepsTitle, [STEPS_HEADER, ...steps]),
    // An aborted release is in history already.
    ...section('This release', state === 'Aborted' ? [] : labelled(releaseDetails(view))),
    ...(finalisation ? section(`Finalisation: ${describeExit(finalisation.exit)}`, exit) : []),
    ...section(`Analysis of ${analysisScope(view)}`, checks),
    ...section('Hooks', hooks),
    ...section('Pods', pods),
    ...section('Traffic', [[view.traffic]]),
    ...group(view),
    ...section('Next', next),
    ...policies(view),
    ...lastRelease(view, now),
  ];
}
