import type { Hook } from '../../../core/api/hooks.js';
import type { Conversion } from '../conversion.js';
import { causeWithin, replaceByApproval, type Draft, type DraftStep } from '../draft.js';
import { quoted, Unconvertible, type Field } from '../field.js';
import { ARGO } from '../objects.js';
import { Arguments } from './arguments.js';
import { addJob } from './job.js';
import { checkOf, providerOf, type Metric } from './metric.js';
import type { Sides } from './sides.js';

const MAX_TEMPLATES = 20;
const MAX_METRICS = 50;

/** One of a Rollout's analyses, and the steps that it is to guard. */
export interface AnalysisUse {
  field: Field;
  steps: DraftStep[];
  inBackground?: boolean;
  /** When its Jobs run. */
  when: Hook['when'];
}

/** The specs of the templates that an analysis names, and of those that they name. */
function templatesOf(conversion: Conversion, { field, steps }: AnalysisUse): Field[] {
  const specs: Field[] = [];
  const references = field.get('templates').items();
  if (references.length === 0) field.get('templates').refuse('is required');
  for (const reference of references) {
    const name = reference.get('templateName').requiredText();
    // kustomize gives even such a template a namespace, which means nothing.
    const isOfCluster = reference.get('clusterScope').flag();
    const type = { apiVersion: ARGO, kind: isOfCluster ? 'ClusterAnalysisTemplate' : 'AnalysisTemplate' };
    const manifest =
      conversion.find(type, name) ?? (isOfCluster ? conversion.input.list(type, undefined, name).at(-1) : undefined);
    if (!manifest) replaceByApproval(conversion, reference, steps, `${type.kind}/${name} is in none of the files`);
    if (!manifest || specs.some((spec) => spec.manifest === manifest)) continue;
    if (specs.length === MAX_TEMPLATES) field.refuse(`has more than ${MAX_TEMPLATES} templates`);
    const spec = conversion.read(manifest).get('spec');
    specs.push(spec);
    references.push(...spec.get('templates').items());
  }
  return specs;
}

/** Argo takes any regular expression. Running a stranger's could take for ever, so only a name or a prefix is read. */
function dryRunTest(conversion: Conversion, owners: Field[]): (name: string) => boolean {
  const patterns = owners
    .flatMap((owner) => owner.get('dryRun').items())
    .flatMap((entry) => {
      const pattern = entry.get('metricName').requiredText();
      if (/^[\w -]*(?:\.\*)?$/.test(pattern)) return pattern;
      conversion.warn(entry, `${quoted(pattern)} is neither a name nor a prefix with ".*", so its metrics now count`);
      return [];
    });
  return (name) => patterns.some((each) => (each.endsWith('.*') ? name.startsWith(each.slice(0, -2)) : name === each));
}

function metricsOf(conversion: Conversion, use: AnalysisUse): Metric[] {
  const { field, inBackground = false } = use;
  const owners = [field, ...templatesOf(conversion, use)];
  const args = new Arguments(conversion);
  for (const owner of owners) {
    args.add(owner.get('args'));
    // These two are about AnalysisRuns, of which there are none any more.
    for (const key of ['measurementRetention', 'analysisRunMetadata']) owner.get(key).take();
  }
  const isDryRun = dryRunTest(conversion, owners);
  const metrics = owners.slice(1).flatMap((spec) => spec.get('metrics').items());
  if (metrics.length > MAX_METRICS) field.refuse(`has more than ${MAX_METRICS} metrics`);
  return metrics.map((metric) => {
    const dryRun = isDryRun(metric.get('name').text() ?? '');
    metric.expand = args.expand.bind(args);
    return { field: metric, args, inBackground, dryRun };
  });
}

function addMetric(conversion: Conversion, draft: Draft, use: AnalysisUse, metric: Metric, sides: Sides): void {
  const { field, dryRun } = metric;
  if (providerOf(field)[0] !== 'job') {
    const check = checkOf(conversion, metric, sides);
    for (const { checks } of use.steps) checks.push(check);
  } else if (dryRun) field.refuse('is a Job, and a hook has no dry run');
  else addJob(conversion, draft, metric, use.when, sides);
}

/** Turns each metric into a check, a hook or, failing that, a pause for approval. */
export function addAnalysis(conversion: Conversion, draft: Draft, use: AnalysisUse, sides: Sides): void {
  const metrics = conversion.attempt(() => metricsOf(conversion, use));
  if (metrics instanceof Unconvertible) {
    replaceByApproval(conversion, use.field, use.steps, causeWithin(use.field, metrics));
    return;
  }
  for (const metric of metrics) {
    const failure = conversion.attempt(addMetric.bind(undefined, conversion, draft, use, metric, sides));
    if (!(failure instanceof Unconvertible)) continue;
    const cause = causeWithin(metric.field, failure);
    metric.field.take();
    if (metric.dryRun) conversion.warn(metric.field, `is left out, being a dry run that cannot be converted: ${cause}`);
    else replaceByApproval(conversion, metric.field, use.steps, cause);
  }
}
