import { toneOf } from '../inspection/summary.js';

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
  const words = text.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return html`<span class="badge ${tone}">${words}</span>`;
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
        ${rows.map((row) => tableRow(row.map((cell) => html`<td>${cell}</td>`)))}
      </tbody>
    </table>
  </div>`;
}

export function renderDocument({ title, body }: Page, context: string | undefined): string {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · Sluice</title>
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href="/style.css" />
        <script type="module" src="/live.js"></script>
      </head>
      <body>
        <header>
          <a href="/">Sluice</a>
          <span class="muted">${context}</span>
          <p id="notice" role="status"></p>
        </header>
        <p id="offline" role="alert" hidden>The dashboard does not answer, so this page is old.</p>
        <main id="live">${body}</main>
      </body>
    </html>`.text;
}
