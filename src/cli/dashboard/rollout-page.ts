import type { WaitingFor } from '../../core/api/status.js';
import { inWords } from '../../core/objects/text.js';
import { policyId } from '../../core/policy/in-force.js';
import { waitTime, span } from '../common/durations.js';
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
import { badge, card, caveats, html, rolloutLink, table, type Content, type Html, type Page } from './layout.js';
import { plot, type Point } from './plot.js';

const PLOT_MARGIN_MS = 5000;
const MARKS: Partial<Record<Progress, string>> = { done: '✓', stopped: '✕', skipped: '–' };
const OUTCOME_TONES: Record<string, string> = { Promoted: 'good', Aborted: 'bad', RolledBack: 'attention' };

interface Entry {
  progress: Progress;
  what: string;
  detail: string;
}

function countdown({ since: start, until }: WaitingFor, now: number): Content {
  if (!until) return undefined;
  const [left, whole] = [Math.max(0, Date.parse(until) - now), Date.parse(until) - Date.parse(start)];
  return html`<progress aria-label="Time left" max="${whole}" value="${left}"></progress>`;
}

function timeline(entries: Entry[], waitingFor: WaitingFor | undefined, now: number): Html {
  const item = ({ progress, what, detail }: Entry, index: number): Html => {
    const wait = progress === 'current' ? waitingFor : undefined;
    return html`<li class="${progress}" aria-current="${progress === 'current' ? 'step' : 'false'}">
      <span class="mark" role="img" aria-label="${progress}">${MARKS[progress] ?? index + 1}</span>
      <div><span class="what">${what}</span><small>${detail}</small>${wait && countdown(wait, now)}</div>
      <span class="clock">${wait && waitTime(wait, now)}</span>
    </li>`;
  };
  return html`<ol class="timeline">
    ${entries.map(item)}
  </ol>`;
}

function banner({ state, message, waitingFor, next, images = [] }: RolloutView, now: number): Html {
  const failed = ['Aborting', 'Aborted'].includes(state) && images.length > 0;
  const commands = next.map(
    ({ purpose, command }) =>
      html`<li>
        <span>${purpose}</span><code>${command}</code>
        <button id="${command.replace(/\W/g, '-')}" data-copy="${command}" aria-label="Copy ${command}">Copy</button>
      </li>`,
  );
  return html`<section class="card banner ${toneOf(state)}" aria-label="Now">
    <p>
      <span aria-live="polite">${message}</span><span class="clock">${waitingFor && waitTime(waitingFor, now)}</span>
    </p>
    ${failed && html`<p>Aborted: <code>${images.join(', ')}</code></p>`}
    <ul class="commands">
      ${commands}
    </ul>
  </section>`;
}

function labelled(lines: [label: string, text: string][]): Content {
  const items = lines.map(
    ([label, text]) =>
      html`<dt>${label}</dt>
        <dd>${text}</dd>`,
  );
  return items.length > 0 && html`<dl>${items}</dl>`;
}

function steps(view: RolloutView, now: number): Html {
  const entries = view.steps.map(({ progress, pods, traffic, pause }) => ({
    progress,
    what: `Traffic: ${traffic}`,
    detail: `${progress === 'skipped' ? 'Skipped · ' : ''}Pods: ${pods} · Pause: ${pause}`,
  }));
  return card('Steps', [describeRevision(view), stepsSource(view)].filter(Boolean).join(', '), [
    timeline(entries, view.waitingFor, now),
    view.state !== 'Aborted' && labelled(releaseDetails(view)),
  ]);
}

function finalisation({ finalisation: exit, waitingFor }: RolloutView, now: number): Content {
  if (!exit) return undefined;
  const entries = exit.steps.map(({ progress, title, resource, graceSeconds }) => ({
    progress,
    what: title,
    detail: graceSeconds > 0 ? `${resource} · Grace period: ${span(graceSeconds * 1000)}` : resource,
  }));
  return card('Finalisation', describeExit(exit.exit), timeline(entries, waitingFor, now));
}

/** The plot spans the running release, or else the last one. */
function traffic(view: RolloutView, points: Point[], now: number): Html {
  const last = view.startedAt && view.state !== 'Aborted' ? undefined : view.history[0];
  const start = Date.parse(last?.startedAt ?? view.startedAt ?? '') || 0;
  const ended = last && Date.parse(last.endedAt) + PLOT_MARGIN_MS;
  const end = ended && ended > (points[0]?.at ?? now) + PLOT_MARGIN_MS ? Math.min(ended, now) : now;
  if (points.length === 0) return card('Traffic', undefined, html`<p>${view.traffic}</p>`);
  const chart = plot(points, start - PLOT_MARGIN_MS, end, now);
  return card('Traffic', "the canary's weight in the route", [html`<p>${view.traffic}</p>`, chart]);
}

function analysis(view: RolloutView): Content {
  const items = view.analysis?.checks.map(
    (check) =>
      html`<li>
        <p>${badge(check.verdict, checkTone(check))} <strong>${checkTitle(check)}</strong></p>
        <p class="muted">${check.message}</p>
      </li>`,
  );
  const list = html`<ul class="checks">
    ${items}
  </ul>`;
  return items && card('Analysis', analysisScope(view), list);
}

function hooks(view: RolloutView): Content {
  const items = view.hooks?.map(
    (hook) =>
      html`<li>
        <p>${badge(hook.state, hookTone(hook))} <strong>${hookTitle(hook)}</strong> ${hook.when}</p>
        <p class="muted">${describeHook(hook, view.namespace)}</p>
      </li>`,
  );
  const list = html`<ul class="checks">
    ${items}
  </ul>`;
  return items && card('Hooks', undefined, list);
}

function pods(view: RolloutView): Html {
  const rows = view.pods.map((group) => [
    badge(group.role, group.role),
    html`<code>${group.revision}</code>`,
    readiness(group),
    group.images.join(', '),
  ]);
  return card('Pods', undefined, rows.length > 0 ? table(['Role', 'Revision', 'Pods', 'Images'], rows) : 'None');
}

function group({ group: name, members }: RolloutView): Content {
  const rows = members?.map((member) => [
    rolloutLink(member, member.name),
    badge(member.state),
    describeStep(member),
    member.message,
  ]);
  return (
    rows &&
    card('Group', name, rows.length > 0 ? table(['Rollout', 'State', 'Step', 'Message'], rows) : 'No other member')
  );
}

function policies(view: RolloutView): Content {
  const items = view.policies?.map(
    (policy) =>
      html`<li>
        <p><strong>${policyId(policy.name)}</strong></p>
        ${labelled(policyDetails(policy))}
      </li>`,
  );
  const list = html`<ul class="releases">
    ${items}
  </ul>`;
  return items && card('Policies', describeClosure(view), list);
}

function history(view: RolloutView, now: number): Content {
  const items = view.history.map(
    (release) =>
      html`<li>
        <p>
          ${badge(release.outcome, OUTCOME_TONES[release.outcome] ?? 'idle')}
          <strong>${release.images.join(', ')}</strong> <code class="muted">${release.revision}</code>
        </p>
        <p class="muted">Ended ${describeEnd(release, now)}</p>
        ${labelled(releaseDetails(release))}
      </li>`,
  );
  return (
    items.length > 0 &&
    card(
      'History',
      undefined,
      html`<ol class="releases">
        ${items}
      </ol>`,
    )
  );
}

export function rolloutPage(view: RolloutView, points: Point[], now: number): Page {
  const { namespace, name, state, workload, style } = view;
  return {
    title: `${name}: ${inWords(stateName(state))}`,
    body: html`<div class="title">
        <h1><span class="muted">${namespace}/</span>${name}</h1>
        ${badge(state)}
        <span class="muted">${workload}, ${style} style</span>
      </div>
      ${caveats([view.deletion ?? [], view.caveats].flat())} ${banner(view, now)}
      <div class="columns">
        <div>${steps(view, now)}${finalisation(view, now)}${group(view)}${history(view, now)}</div>
        <div>${traffic(view, points, now)}${analysis(view)}${hooks(view)}${pods(view)}${policies(view)}</div>
      </div>`,
  };
}
