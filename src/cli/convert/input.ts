import { groupOf, type Kind } from '../../core/objects/object.js';
import { messageOf } from '../../core/objects/api-error.js';
import { filesIn, readText } from '../common/manifests/files.js';
import { ManifestError, parseManifests, type Manifest } from '../common/manifests/manifests.js';
import { MAX_FINDINGS, type Finding } from '../lint/findings.js';
import { isKind, recordAt, textAt, type Json } from './objects.js';

const MAX_OBJECTS = 10_000;
/** A template is read once for each use, so small files could ask for any amount of work and output. */
const MAX_WORK_CHARACTERS = 16 * 1024 * 1024;

/** The groups in which a kind was served before it got its present one. */
const EARLIER_GROUPS = ['extensions', 'traefik.containo.us'];

/** The fields in which a HorizontalPodAutoscaler, KEDA's ScaledObject and a VerticalPodAutoscaler name a workload. */
export function scaleTargetOf(object: Json): Json {
  return recordAt(object, object.kind === 'VerticalPodAutoscaler' ? 'spec.targetRef' : 'spec.scaleTargetRef');
}

/** The objects in the files, with the changes of the conversions that have succeeded so far. */
export class Input {
  readonly edited = new Map<Manifest, Json>();
  private readonly index = new Map<string, Manifest[]>();
  private work = 0;

  constructor(readonly manifests: Manifest[]) {
    for (const manifest of manifests) {
      const { value } = manifest;
      const target = textAt(scaleTargetOf(value), 'name');
      const kind = String(value.kind);
      const keys = [kind, `${kind}/${textAt(value, 'metadata.name') ?? ''}`, ...(target ? [`/${target}`] : [])];
      for (const key of keys)
        this.index
          .set(key, this.index.get(key) ?? [])
          .get(key)
          ?.push(manifest);
    }
  }

  /** What names no namespace goes wherever the files are applied, so it is in every namespace. */
  private within(key: string, namespace: string | undefined): Manifest[] {
    const all = this.index.get(key) ?? [];
    this.spend(all.length);
    return all.filter(({ value }) => !namespace || (textAt(value, 'metadata.namespace') ?? namespace) === namespace);
  }

  list(type: Kind, namespace: string | undefined, name?: string): Manifest[] {
    return this.within(name === undefined ? type.kind : `${type.kind}/${name}`, namespace).filter(
      ({ value }) =>
        isKind(value, type) || EARLIER_GROUPS.includes(groupOf({ apiVersion: textAt(value, 'apiVersion') ?? '' })),
    );
  }

  autoscalersOf(name: string, namespace: string | undefined): Manifest[] {
    return this.within(`/${name}`, namespace);
  }

  spend(characters: number): void {
    this.work += characters;
    if (this.work > MAX_WORK_CHARACTERS)
      throw new Error(
        `the objects, counted once for each use, come to more than ${MAX_WORK_CHARACTERS / 1024 / 1024} MiB; convert fewer at once`,
      );
  }
}

/** Parses each document by itself, so that a broken one costs only itself. */
function* eachDocument(text: string, file: string): Generator<Manifest | Finding> {
  let [linesBefore, failures] = [0, 0];
  for (const document of text.split(/^(?=---(?:\s|$))/m)) {
    const shift = linesBefore;
    linesBefore += document.split('\n').length - 1;
    try {
      for (const { value, lineOf } of parseManifests(document, file))
        yield { file, value, lineOf: (path) => shift + lineOf(path) };
    } catch (error) {
      if (!(error instanceof ManifestError)) throw error;
      const isLast = ++failures === MAX_FINDINGS;
      const message = `${error.reason}. ${isLast ? 'The rest of the file' : 'This document'} is left out`;
      yield { file, line: shift + error.line, severity: 'error', message };
      if (isLast) return;
    }
  }
}

function contentsOf(text: string, file: string): Iterable<Manifest | Finding> {
  try {
    return parseManifests(text, file);
  } catch (error) {
    if (!(error instanceof ManifestError)) throw error;
    return eachDocument(text, file);
  }
}

export async function readInput(paths: string[]): Promise<{ input: Input; errors: Finding[] }> {
  const manifests: Manifest[] = [];
  const errors: Finding[] = [];
  for (const path of filesIn(paths)) {
    const file = path === '-' ? 'stdin' : path;
    const text = await readText(path).catch((error: unknown) => {
      throw new Error(`cannot read ${file}: ${messageOf(error)}`);
    });
    for (const each of contentsOf(text, file)) {
      if (!('value' in each)) errors.push(each);
      else if (manifests.push(each) > MAX_OBJECTS) throw new Error(`the files have more than ${MAX_OBJECTS} objects`);
    }
  }
  return { input: new Input(manifests), errors };
}
