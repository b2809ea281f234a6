import { waitTime } from '../common/durations.js';
import { toneOf, type Summary } from '../inspection/summary.js';
import { describeStep } from '../inspection/words.js';
import { badge, html, rolloutLink, table, type Content, type Page } from './layout.js';

const TONES_BY_URGENCY = ['bad', 'attention', 'busy', 'good', 'idle'];

function row(summary: Summary, withGroup: boolean, now: number): Content[] {
  const { namespace, name, group, state, step, canaryWeight, message, waitingFor, deletion, images } = summary;
  return [
    rolloutLink(summary, `${namespace}/${name}`),
    ...(withGroup ? [group] : []),
    badge(state),
    images?.join(', '),
    describeStep(summary),
    step && canaryWeight !== undefined && `${canaryWeight}%`,
    html`${deletion && `${deletion}. `}${message}
      <span class="clock idle">${waitingFor && waitTime(waitingFor, now)}</span>`,
  ];
}

export function listPage(summaries: Summary[], now: number): Page {
  const rank = ({ state, namespace, group = '', name }: Summary): string =>
    `${TONES_BY_URGENCY.indexOf(toneOf(state))} ${namespace} ${group} ${name}`;
  const withGroup = summaries.some(({ group }) => group);
  const rows = summaries
    .toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1))
    .map((summary) => row(summary, withGroup, now));
  const content =
    rows.length > 0
      ? table(['Rollout', ...(withGroup ? ['Group'] : []), 'State', 'Images', 'Step', 'Weight', 'Message'], rows)
      : html`<p>There is no Rollout here. <code>sluice dashboard -A</code> shows every namespace.</p>`;
  return {
    title: 'Rollouts',
    body: html`<div class="title"><h1>Rollouts</h1></div>
      <div class="card">${content}</div>`,
  };
}
