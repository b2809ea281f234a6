import { LineCounter, type Document } from 'yaml';
import { messageOf } from '../../../core/objects/api-error.js';
import { isRecord } from '../../../core/objects/json.js';
import { filesIn, readText } from './files.js';
import { yamlDocuments, YamlError } from './yaml-documents.js';
import { checkStructure, offsetOf } from './yaml-structure.js';

/** The parser's errors can quote a whole line. */
const MAX_REASON_LENGTH = 300;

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
  const manifestsIn = (document: Document): Manifest[] => {
    checkStructure(document);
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
  };
  try {
    return Array.from(yamlDocuments(separated, lineCounter), manifestsIn).flat();
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const line = text.split('\n')[lineAt(error.offset) - 1] ?? '';
    const hint = SYNTAX_HINTS.find(([pattern]) => pattern.test(line))?.[1];
    throw new ManifestError(
      file,
      lineAt(error.offset),
      error.message.slice(0, MAX_REASON_LENGTH) + (hint ? `; ${hint}` : ''),
    );
  }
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
