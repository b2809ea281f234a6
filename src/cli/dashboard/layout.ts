import { inWords } from '../../core/objects/text.js';
import { span } from '../common/durations.js';
import { describeStaleness, type Staleness } from '../inspection/heartbeat.js';
import { toneOf, type Summary } from '../inspection/summary.js';
import { stateName } from '../inspection/words.js';

/** Markup that is safe to emit. */
export class Html {
  constructor(readonly text: string) {}
}

export type Content = Html | string | number | false | undefined | Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.text;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === undefined || content === false) return '';
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template tag that escapes every value except `Html`, so that a user's text cannot become markup. */
export function html(strings: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(String.raw({ raw: strings }, ...values.map(render)));
}

export interface Page {
  title: string;
  body: Content;
}

export function badge(text: string, tone: string = toneOf(text)): Html {
  return html`<span class="badge ${tone}">${inWords(stateName(text))}</span>`;
}

export function rolloutLink({ namespace, name }: Summary, text: string): Html {
  const path = `/rollouts/${namespace}/${name}`;
  return html`<a id="${path}" href="${path}">${text}</a>`;
}

export function card(title: string, note: string | undefined, content: Content): Html {
  return html`<section class="card" aria-label="${title}">
    <h2>${title}${note && html` <small>${note}</small>`}</h2>
    ${content}
  </section>`;
}

export function caveats(texts: string[]): Html {
  return html`<div>${texts.map((text) => html`<p class="card banner attention" role="alert">${text}</p>`)}</div>`;
}

export function table(heads: string[], rows: Content[][]): Html {
  const tableRow = (cells: Html[]): Html =>
    html`<tr>
      ${cells}
    </tr>`;
  return html`<div class="scroll">
    <table>
      <thead>
        ${tableRow(heads.map((head) => html`<th scope="col">${head}</th>`))}
      </thead>
      <tbody>
        ${rows.map((row) => tableRow(row.map((cell, column) => html`<td data-head="${heads[column]}">${cell}</td>`)))}
      </tbody>
    </table>
  </div>`;
}

/** Where the page's content comes from, and how far that can be trusted. */
interface Source {
  context: string | undefined;
  stale: Staleness | undefined;
  seesController: boolean;
}

function freshness({ stale, seesController }: Source, now: number): Html {
  if (!stale)
    return html`<p class="muted">
      ${seesController ? 'Live' : 'Connected. Whether the controller runs is not known'}
    </p>`;
  const age = stale.since !== undefined && html`<span class="age">${span(now - stale.since)} ago</span>`;
  return html`<div class="stale">
    <p role="alert">${describeStaleness(stale)}</p>
    ${age}
  </div>`;
}

export function renderDocument({ title, body }: Page, source: Source, now: number): string {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${source.stale && 'Stale: '}${title} · Sluice</title>
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href="/style.css" />
        <script type="module" src="/live.js"></script>
      </head>
      <body>
        <header>
          <a href="/">Sluice</a>
          <span class="muted">${source.context}</span>
          <div id="freshness">${freshness(source, now)}</div>
          <p id="offline" class="stale" role="alert" hidden></p>
        </header>
        <main id="live">${body}</main>
        <p id="notice" role="status"></p>
      </body>
    </html>`.text;
}
