import { waitTime } from '../common/durations.js';
import { toneOf, type Summary } from '../inspection/summary.js';
import { badge, caveats, html, table, type Content, type Page } from './layout.js';

const TONES_BY_URGENCY = ['bad', 'attention', 'busy', 'good', 'idle'];

function row(summary: Summary, now: number): Content[] {
  const { namespace, name, state, step, stepCount, canaryWeight, message, waitingFor } = summary;
  const path = `/rollouts/${namespace}/${name}`;
  return [
    html`<a id="${path}" href="${path}">${namespace}/${name}</a>`,
    badge(state),
    step && `${step}/${stepCount}`,
    step && canaryWeight !== undefined && `${canaryWeight}%`,
    html`${message} <span class="clock idle">${waitingFor && waitTime(waitingFor, now)}</span>`,
  ];
}

export function listPage(summaries: Summary[], outage: string | undefined, now: number): Page {
  const rank = ({ state, namespace, name }: Summary): string =>
    `${TONES_BY_URGENCY.indexOf(toneOf(state))} ${namespace} ${name}`;
  const rows = summaries.toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1)).map((summary) => row(summary, now));
  const content =
    rows.length > 0
      ? table(['Rollout', 'State', 'Step', 'Weight', 'Message'], rows)
      : html`<p>There is no Rollout here. <code>sluice dashboard -A</code> shows every namespace.</p>`;
  return {
    title: 'Rollouts',
    body: html`<div class="title"><h1>Rollouts</h1></div>
      ${caveats(outage ? [outage] : [])}
      <div class="card">${content}</div>`,
  };
}
