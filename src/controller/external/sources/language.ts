import type { QueryLanguage } from '../../../core/analysis/source.js';
import { placeholdersIn, type Side } from '../../../core/analysis/template.js';

const PLACEHOLDER = /\{\{([^{}]*)\}\}/g;
const EXAMPLE: Side = { namespace: 'a', workload: 'a', revision: 'a', service: 'a' };
const NAMES = Object.keys(EXAMPLE);

export interface Grammar {
  /**
   * Finds each `comment`, `quoted` string, regular expression (`pattern`) and `unclosed` quote, as groups of those
   * names. With it, a name must stand in a string or a regular expression.
   */
  tokensOf?: (text: string) => Iterable<RegExpExecArray>;
  /** Finds a character that could change a query. By default, any that no Kubernetes name has. */
  unsafe?: RegExp;
  range(seconds: number): string;
  /** Placeholders that stay until the query is sent. */
  whenSent?: string[];
  /** What is wrong with a query, as a clause. `code` is the query with no strings, regular expressions or comments. */
  queryError(query: string, code: string): string | undefined;
}

export interface Language extends QueryLanguage {
  /** What is wrong with a query that is filled in. */
  queryError(query: string): string | undefined;
  codeOf(query: string): string;
}

interface Part {
  kind: (typeof KINDS)[number] | 'code';
  text: string;
}

const KINDS = ['comment', 'quoted', 'pattern', 'unclosed'] as const;

function partsOf(text: string, tokensOf: Grammar['tokensOf']): Part[] {
  const parts: Part[] = [];
  let end = 0;
  for (const { 0: token, index, groups } of tokensOf?.(text) ?? []) {
    const kind = KINDS.find((each) => groups?.[each] !== undefined) ?? 'code';
    parts.push({ kind: 'code', text: text.slice(end, index) }, { kind, text: token });
    end = index + token.length;
  }
  return [...parts, { kind: 'code', text: text.slice(end) }];
}

/** Values are refused rather than escaped: no Kubernetes name needs more, and not every vendor says how to escape. */
export function languageOf(grammar: Grammar): Language {
  const { tokensOf, unsafe = /[^\w.-]/, whenSent = [] } = grammar;

  const codeOf = (query: string): string =>
    partsOf(query, tokensOf)
      .map(({ kind, text }) => (kind === 'code' ? text : ' '))
      .join('');
  const queryError = (query: string): string | undefined =>
    query ? grammar.queryError(query, codeOf(query)) : 'is empty';

  function fill(template: string, side: Side, rangeSeconds: number): string {
    const valueOf = (name: string, { kind }: Part): string => {
      if (name === 'range') return grammar.range(rangeSeconds);
      if (whenSent.includes(name)) return `{{${name}}}`;
      const value = side[name as keyof Side];
      const [character] = unsafe.exec(value) ?? [];
      if (character)
        throw new Error(`the value of {{${name}}} has ${JSON.stringify(character)}, which would change the query`);
      return kind === 'pattern' ? value.replaceAll('.', '\\.') : value;
    };
    const filled = (part: Part): string =>
      part.kind === 'comment'
        ? ' '
        : part.text.replace(PLACEHOLDER, (_whole, name: string) => valueOf(name.trim(), part));
    return partsOf(template, tokensOf).map(filled).join('').trim();
  }

  function templateError(template: string): string | undefined {
    const known = [...NAMES, ...whenSent];
    const unknown = placeholdersIn(template).find((name) => name !== 'range' && !known.includes(name));
    if (unknown !== undefined)
      return `has the unknown placeholder ${JSON.stringify(unknown)}; use ${known.join(', ')} or range`;
    if (partsOf(template, tokensOf).some(({ kind }) => kind === 'unclosed')) return 'has a quote that is not closed';
    const bare = tokensOf && placeholdersIn(codeOf(template)).find((name) => NAMES.includes(name));
    if (bare) return `must have {{${bare}}} inside a quoted string, where its value stays text`;
    return queryError(fill(template, EXAMPLE, 60));
  }

  return { templateError, fill, queryError, codeOf };
}
