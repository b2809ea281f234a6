/** The placeholders' values for one side of a release. */
export type Side = Record<'namespace' | 'workload' | 'revision' | 'service', string>;

const NAMES = ['namespace', 'workload', 'revision', 'service'];
const PLACEHOLDER = /\{\{\s*([^{}]*?)\s*\}\}/g;
const STRING = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`/.source;
/** A comment, or a string with the regular-expression operator that may precede it. */
const TOKEN = new RegExp(`#.*|([=!]~\\s*)?(${STRING})`, 'g');

export function placeholdersIn(template: string): string[] {
  return [...template.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
}

function withoutStrings(template: string): string {
  return template.replace(TOKEN, ' ');
}

export function templateError(template: string): string | undefined {
  const unknown = placeholdersIn(template).find((name) => name !== 'range' && !NAMES.includes(name));
  if (unknown !== undefined)
    return `has the unknown placeholder ${JSON.stringify(unknown)}; use ${NAMES.join(', ')} or range`;
  const bare = placeholdersIn(withoutStrings(template)).find((name) => name !== 'range');
  return bare && `must have {{${bare}}} inside a quoted string, where its value stays text`;
}

/** Whether it selects series and computes nothing, so that their raw samples can be read. */
export function isSelector(template: string): boolean {
  return /^(?=.)([a-zA-Z_:][\w:]*)?\s*(\{[^{}]*\})?$/.test(withoutStrings(template).trim());
}

function escaped(value: string, quote: string, isPattern: boolean): string {
  const text = isPattern ? value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') : value;
  if (quote === '`') return text.replaceAll('`', '');
  return text.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`).replaceAll('\n', '\\n');
}

/** Fills in a template that has no error, and drops its comments. Values are escaped, so none can change the query. */
export function fill(template: string, side: Side, rangeSeconds: number): string {
  return template
    .replace(PLACEHOLDER, (whole, name) => (name === 'range' ? `${rangeSeconds}s` : whole))
    .replace(TOKEN, (_token, operator: string | undefined, literal: string | undefined) => {
      const filled = literal?.replace(PLACEHOLDER, (_whole, name: keyof Side) =>
        escaped(side[name], literal.charAt(0), operator !== undefined),
      );
      return (operator ?? '') + (filled ?? '');
    })
    .trim();
}
