import { LineCounter, parseAllDocuments, type Tags } from 'yaml';
import { messageOf } from '../../../core/objects/api-error.js';
import { isRecord } from '../../../core/objects/json.js';
import { filesIn, readText } from './files.js';
import { offsetOf, structureError } from './yaml-structure.js';

export type Path = PropertyKey[];

export interface Manifest {
  file: string;
  value: Record<string, unknown>;
  /** Finds the line of a field or, if the field is absent, of its nearest parent. */
  lineOf: (path: Path) => number;
}

export class ManifestError extends Error {
  constructor(
    readonly file: string,
    readonly line: number,
    readonly reason: string,
  ) {
    super(`${file}:${line}: ${reason}`);
  }
}

/** If a line does not parse and matches a pattern, the hint is added to the error. */
const SYNTAX_HINTS: [RegExp, string][] = [
  [/\{\{/, 'render the template first'],
  [/^```/, 'remove the Markdown fence'],
  [/\u00a0/, 'the line has a no-break space; type a plain one'],
];

/** Kubernetes reads YAML 1.1, where `yes` is true, but leaves dates and `12:30` as text. */
function kubernetesTags(tags: Tags): Tags {
  return tags.filter((tag) => typeof tag === 'string' || !(tag.tag.endsWith(':timestamp') || tag.format === 'TIME'));
}

function itemsOf(value: unknown, path: Path): [unknown, Path][] {
  if (Array.isArray(value)) return value.flatMap((item, index) => itemsOf(item, [...path, index]));
  if (!isRecord(value)) return value === undefined ? [] : [[value, path]];
  if (String(value.kind).endsWith('List') && !value.spec) return itemsOf(value.items, [...path, 'items']);
  // Helm prints this above a chart that it pulls from a registry.
  return 'Pulled' in value && !value.kind ? [] : [[value, path]];
}

export function parseManifests(text: string, file: string): Manifest[] {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  // jq prints JSON objects one after another. Make each a YAML document, without changing any line number.
  const separated = /^\s*\{/.test(text) ? text.replace(/^\{(?<=\}\s*\{)/gm, '--- {') : text;
  const documents = parseAllDocuments(separated, {
    lineCounter,
    version: '1.1',
    customTags: kubernetesTags,
    prettyErrors: false,
    logLevel: 'error',
    uniqueKeys: false,
  });
  return documents.flatMap((document) => {
    const problem = structureError(document);
    if (problem) {
      const line = text.split('\n')[lineAt(problem.offset) - 1] ?? '';
      const hint = SYNTAX_HINTS.find(([pattern]) => pattern.test(line))?.[1];
      throw new ManifestError(file, lineAt(problem.offset), hint ? `${problem.reason}; ${hint}` : problem.reason);
    }
    let content: unknown;
    try {
      // Kubernetes treats a null field as absent, and `helm template` prints many of them.
      content = document.toJS({ reviver: (_key, value) => value ?? undefined, maxAliasCount: -1 });
    } catch (failure) {
      throw new ManifestError(file, lineAt(offsetOf(document, [])), messageOf(failure));
    }
    return itemsOf(content, []).map(([value, root]) => {
      const lineOf = (path: Path): number => lineAt(offsetOf(document, [...root, ...path]));
      if (isRecord(value) && typeof value.kind === 'string') return { file, value, lineOf };
      throw new ManifestError(file, lineOf([]), 'this is not a Kubernetes object: it has no kind');
    });
  });
}

export async function readManifestFile(file: string): Promise<Manifest[]> {
  const name = file === '-' ? 'stdin' : file;
  const text = await readText(file).catch((error: unknown) => {
    throw new Error(`cannot read ${name}: ${messageOf(error)}`);
  });
  return parseManifests(text, name);
}

/** Reads the objects in YAML or JSON files and directories. The path `-` is standard input. */
export async function readManifests(paths: string[]): Promise<Manifest[]> {
  const manifests: Manifest[][] = [];
  for (const file of filesIn(paths)) manifests.push(await readManifestFile(file));
  return manifests.flat();
}
