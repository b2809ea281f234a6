import { resourceId, type Kind } from '../../core/objects/object.js';
import type { Manifest } from '../common/manifests/manifests.js';
import { describeFinding, type Finding } from '../lint/findings.js';
import { convertRollout } from './argo/rollout.js';
import { Conversion } from './conversion.js';
import { attempt, quoted, Unconvertible } from './field.js';
import { convertCanary } from './flagger/canary.js';
import { providerError } from './flagger/routers/registry.js';
import { readInput, type Input } from './input.js';
import { ARGO, FLAGGER, isGenerated, isKind, recordsAt, textAt, type Json } from './objects.js';
import { commentedOut, commentLines, Printer } from './print.js';
import { Values } from './values.js';

const MAX_CONVERTED = 1000;

interface Rival extends Kind {
  /** Returns Sluice's Rollout. */
  convert(conversion: Conversion, provider: string | undefined): object;
  /** The kinds that only this one uses. */
  helpers: string[];
}

const RIVALS: Rival[] = [
  {
    apiVersion: ARGO,
    kind: 'Rollout',
    convert: convertRollout,
    helpers: ['AnalysisTemplate', 'ClusterAnalysisTemplate', 'AnalysisRun', 'Experiment'],
  },
  { apiVersion: FLAGGER, kind: 'Canary', convert: convertCanary, helpers: ['MetricTemplate', 'AlertProvider'] },
];

const VALUES_HEADING =
  "The administrator must add these to the values of Sluice's chart. Each Secret must be in Sluice's namespace.";

function rivalOf({ value }: Manifest): Rival | undefined {
  return RIVALS.find((rival) => isKind(value, rival));
}

function titleOf(value: Json): string {
  return resourceId({ kind: String(value.kind) }, textAt(value, 'metadata.name') ?? '');
}

/** Converts one object after another, and then prints all of them in their order. */
class Output {
  readonly findings: Finding[] = [];
  readonly values = new Values();
  private readonly printer = new Printer();
  private readonly converted = new Map<Manifest, object[]>();
  private readonly owners = new Set<string>();
  private readonly replaced = new Set<Manifest>();
  private readonly obsolete = new Map<string, string>();
  /** Those of which an object stays, and may need its templates. */
  private readonly staying = new Set<Rival>();

  constructor(private readonly input: Input) {}

  convert(manifest: Manifest, rival: Rival, provider: string | undefined): void {
    const result = attempt(() => {
      const conversion = new Conversion(this.input, manifest);
      return { conversion, rollout: rival.convert(conversion, provider) };
    });
    if (result instanceof Unconvertible) {
      this.staying.add(rival);
      const text = `is not converted, and is printed as it is: ${result.field.title} ${result.message}`;
      const line = result.field.manifest === manifest ? manifest.lineOf(result.field.path) : undefined;
      this.report(manifest, 'error', text, line);
      return;
    }
    const { conversion, rollout } = result;
    const { findings, comments } = conversion.report();
    const objects = [...conversion.added, rollout];
    this.printer.addComments(comments, rollout, [...objects, ...conversion.edited.values()]);
    this.converted.set(manifest, objects);
    this.owners.add(titleOf(manifest.value));
    this.findings.push(...findings);
    this.values.addAll(conversion.values);
    for (const each of conversion.replaced) this.replaced.add(each);
    for (const [text, advice] of conversion.obsolete) this.obsolete.set(text, advice);
    for (const [each, object] of conversion.edited) {
      this.printer.move(this.input.edited.get(each) ?? each.value, object);
      this.input.edited.set(each, object);
    }
  }

  documents(): string[] {
    return this.input.manifests
      .flatMap((manifest) => this.converted.get(manifest) ?? this.passThrough(manifest))
      .map((object) => this.printer.print(object));
  }

  private passThrough(manifest: Manifest): Json[] {
    const value = this.input.edited.get(manifest) ?? manifest.value;
    if (rivalOf(manifest)) return [value];
    const owners = recordsAt(value, 'metadata.ownerReferences');
    if (isGenerated(value) && owners.some(({ kind, name }) => this.owners.has(`${String(kind)}/${String(name)}`))) {
      this.report(manifest, 'note', 'is left out, since it goes when its owner is deleted');
      return [];
    }
    const user = RIVALS.find(({ apiVersion, helpers }) => helpers.some((kind) => isKind(value, { apiVersion, kind })));
    if (user && this.staying.has(user)) return [value];
    if (this.replaced.has(manifest)) return [];
    if (user) this.report(manifest, 'warning', 'is printed as it is, since nothing that was converted uses it');
    else this.reportObsolete(manifest, value);
    return [value];
  }

  private reportObsolete(manifest: Manifest, value: Json): void {
    const words = new Set(JSON.stringify(value).match(/[\w-]+/g));
    for (const word of words) {
      const advice = this.obsolete.get(word);
      if (advice) this.report(manifest, 'warning', `names ${quoted(word)}, which goes with the hand-over. ${advice}`);
    }
  }

  private report(manifest: Manifest, severity: Finding['severity'], text: string, line = manifest.lineOf([])): void {
    const place = this.input.edited.get(manifest) ?? manifest.value;
    const message = `${titleOf(place)} ${text}`;
    this.findings.push({ file: manifest.file, line, severity, message });
    this.printer.addComments([{ place, text: `Warning: ${message}.` }], place, []);
  }
}

export async function convert(paths: string[], provider?: string): Promise<{ yaml: string; findings: Finding[] }> {
  const error = provider === undefined ? undefined : providerError(provider);
  if (error) throw new Error(`--provider ${error}`);
  const { input, errors } = await readInput(paths);
  const count = input.manifests.filter(rivalOf).length;
  if (count === 0)
    throw new Error(
      ["there is no Rollout of Argo's and no Canary of Flagger's in the files", ...errors.map(describeFinding)].join(
        '\n',
      ),
    );
  if (count > MAX_CONVERTED) throw new Error(`the files have more than ${MAX_CONVERTED} Rollouts and Canaries`);
  const output = new Output(input);
  for (const manifest of input.manifests) {
    const rival = rivalOf(manifest);
    if (rival) output.convert(manifest, rival, provider);
  }
  const documents = output.documents();
  const values = output.values.forChart();
  const head = errors.map((each) => commentLines(`Warning: ${describeFinding(each)}.`)).join('');
  const tail = values ? `\n${commentLines(VALUES_HEADING)}#\n${commentedOut(values)}` : '';
  return { yaml: head + documents.join('---\n') + tail, findings: [...errors, ...output.findings] };
}
