import { waitTime, span } from '../common/durations.js';
import { paint, table, type Cell, type Tone } from '../common/terminal.js';
import { readiness } from '../inspection/revisions.js';
import { toneOf } from '../inspection/summary.js';
import type { Progress } from '../inspection/timeline.js';
import { analysisScope, checkTone, type RolloutView } from '../inspection/view.js';

const MARKS: Record<Progress, { text: string; tone: Tone }> = {
  done: { text: '✓', tone: 'good' },
  current: { text: '▶', tone: 'busy' },
  pending: { text: '·', tone: 'idle' },
  skipped: { text: '-', tone: 'idle' },
  stopped: { text: '✗', tone: 'bad' },
};

function headerRow(...names: string[]): Cell[] {
  return names.map((text) => ({ text, tone: text ? 'idle' : undefined }));
}

function section(title: string, rows: Cell[][]): string[] {
  return rows.length > 0 ? ['', paint(title, 'strong'), ...table(rows, '  ')] : [];
}

export function statusText(view: RolloutView, now: number): string[] {
  const { namespace, name, state, waitingFor, finalisation } = view;
  const clock = waitingFor ? waitTime(waitingFor, now) : '';
  const ifCurrent = (progress: Progress): Cell =>
    progress === 'current' && clock ? { text: clock, tone: 'busy' } : '';
  const steps = view.steps.map(({ progress, step, pods, traffic, pause }) => [
    MARKS[progress],
    String(step),
    pods,
    traffic,
    pause,
    ifCurrent(progress),
  ]);
  const exit = (finalisation?.steps ?? []).map(({ progress, title, resource, graceSeconds }) => [
    MARKS[progress],
    title,
    resource,
    graceSeconds > 0 ? `grace ${span(graceSeconds * 1000)}` : '',
    ifCurrent(progress),
  ]);
  const pods = view.pods.map((group) => [group.role, group.revision, readiness(group), group.images.join(', ')]);
  const checks = (view.analysis?.checks ?? []).map((check) => [
    { text: check.verdict, tone: checkTone(check) },
    check.name,
    check.message,
  ]);
  return [
    `${paint(`${namespace}/${name}`, 'strong')}  ${paint(state, toneOf(state))}  ${paint(`${view.workload}, ${view.style} style`, 'idle')}`,
    paint(clock ? `${view.message} (${clock})` : view.message),
    ...view.caveats.map((caveat) => paint(caveat, 'attention')),
    ...section(view.revision ? `Steps of revision ${view.revision}` : 'Steps', [
      headerRow('', '#', 'PODS', 'TRAFFIC', 'PAUSE'),
      ...steps,
    ]),
    ...section(`Finalisation (${finalisation?.exit ?? ''})`, exit),
    ...section(`Analysis of ${analysisScope(view)}`, checks),
    ...section('Pods', pods),
    ...section('Traffic', [[view.traffic]]),
    ...section(
      'Next',
      view.next.map(({ purpose, command }) => [{ text: purpose, tone: 'idle' }, command]),
    ),
  ];
}
