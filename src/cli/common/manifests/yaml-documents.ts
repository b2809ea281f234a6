import { Composer, CST, Lexer, Parser, type Document, type LineCounter, type Tags } from 'yaml';

export const MAX_DEPTH = 100;
/** Keys, values, marks and spaces. `- key: &anchor value # comment` has a dozen. */
const MAX_TOKENS_IN_ITEM = 500;
/** What the most lines that a file may have come to, if they are ordinary ones. */
const MAX_TOKENS = 3_000_000;

export class YamlError extends Error {
  constructor(
    readonly offset: number,
    reason: string,
  ) {
    super(reason);
  }
}

/** Kubernetes reads YAML 1.1, where `yes` is true, but leaves dates and `12:30` as text, and has no ordered maps. */
function kubernetesTags(tags: Tags): Tags {
  return tags.filter(
    (tag) => typeof tag === 'string' || !(/:(timestamp|omap)$/.test(tag.tag) || tag.format === 'TIME'),
  );
}

/** The parser keeps hundreds of bytes for each token, and judges none until it has them all. The lexer keeps nothing. */
function checkTokens(text: string): void {
  let [offset, tokens, inItem, depth] = [0, 0, 0, 0];
  for (const token of new Lexer().lex(text)) {
    const type = CST.tokenType(token);
    if (type === 'flow-map-start' || type === 'flow-seq-start') depth++;
    else if (type === 'flow-map-end' || type === 'flow-seq-end') depth = Math.max(0, depth - 1);
    else if (type === 'flow-error-end') depth = 0;
    inItem = type === 'newline' || type === 'comma' ? 0 : inItem + 1;
    if (depth > MAX_DEPTH) throw new YamlError(offset, `it is nested more than ${MAX_DEPTH} levels deep`);
    if (inItem > MAX_TOKENS_IN_ITEM)
      throw new YamlError(offset, `it has more than ${MAX_TOKENS_IN_ITEM} YAML tokens in one line or list item`);
    if (++tokens > MAX_TOKENS) throw new YamlError(offset, `the file has more than ${MAX_TOKENS} YAML tokens`);
    // These three are the lexer's own marks, and no part of the text.
    if (type !== 'scalar' && type !== 'doc-mode' && type !== 'flow-error-end') offset += token.length;
  }
}

type Source = number | number[] | { offset: number };

/** The library would collect an error for every token or escape, each with its stack, and has no option to stop. */
function stopAtFirstError(composer: Composer): void {
  let first: YamlError | undefined;
  Reflect.set(composer, 'onError', (source: Source, code: string, message: string, isWarning?: boolean) => {
    if (isWarning) return;
    const offset = typeof source === 'number' ? source : Array.isArray(source) ? source[0] : source.offset;
    first ??= new YamlError(offset ?? 0, code === 'RESOURCE_EXHAUSTION' ? 'it is nested too deeply' : message);
    throw first;
  });
}

/** The documents in `text`, one at a time. Throws a `YamlError` at the first that is no YAML, or is past a limit. */
export function* yamlDocuments(text: string, lineCounter: LineCounter): Generator<Document> {
  for (const { index } of text.matchAll(/^|(?<=\n)/g)) lineCounter.addNewLine(index);
  checkTokens(text);
  const composer = new Composer({ version: '1.1', customTags: kubernetesTags, logLevel: 'error', uniqueKeys: false });
  stopAtFirstError(composer);
  for (const token of new Parser().parse(text)) {
    if (token.type === 'error') throw new YamlError(token.offset, `${token.message}: ${JSON.stringify(token.source)}`);
    yield* composer.next(token);
  }
  yield* composer.end();
}
