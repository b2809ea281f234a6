import { toneOf } from '../inspection/summary.js';
import { html, type Content, type Html } from './html.js';

export interface Page {
  title: string;
  body: Content;
}

export function badge(text: string, tone: string = toneOf(text)): Html {
  return html`<span class="badge ${tone}"
    >${text.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)}</span
  >`;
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
  return html`<div class="scroll">
    <table>
      <thead>
        <tr>
          ${heads.map((head) => html`<th scope="col">${head}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.map(
          (row) =>
            html`<tr>
              ${row.map((cell) => html`<td>${cell}</td>`)}
            </tr>`,
        )}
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
