import type { CheckSpec, Presets } from '../api/analysis.js';
import type { FieldError } from '../api/field-error.js';
import type { Rollout } from '../api/rollout.js';
import { sizeError } from '../api/validate.js';
import { hasCanaryService } from '../api/validate-services.js';
import {
  checkLists,
  resolve,
  takesSeconds,
  usesService,
  withPreset,
  withSeconds,
  type Check,
  type PodCheck,
  type Selectors,
} from './checks.js';
import { filledIn } from './reading.js';
import { cannotCompare, PROMQL, sourceFor, type Source, type Sources } from './source.js';
import { isSelector, placeholdersIn, templateError, termsOf } from './template.js';

/** Each is a query for each side. */
const MAX_TERMS = 3;

interface Provided {
  presets: Presets;
  sources: Sources | undefined;
}

function selectorError(selector: string | undefined, mustNameSide: boolean): string | undefined {
  if (selector === undefined) return 'is required';
  const error = templateError(selector);
  if (error) return error;
  if (!isSelector(selector)) return 'must be a selector of counters, with no function, operator or range';
  const namesSide = placeholdersIn(selector).some((name) => name === 'revision' || name === 'service');
  return mustNameSide && !namesSide ? 'needs {{revision}} or {{service}}, or both sides would be the same' : undefined;
}

/** Failures may be a sum, because one selector cannot ask for either of two labels. */
function sumError(sum: string | undefined, mustNameSide: boolean): string | undefined {
  const terms = sum === undefined ? [sum] : termsOf(sum);
  if (terms.length > MAX_TERMS) return `may add up at most ${MAX_TERMS} selectors`;
  return terms.map((term) => selectorError(term, mustNameSide)).find(Boolean);
}

function* sideErrors(selectors: Partial<Selectors>, mustNameSide: boolean, at: string): Generator<FieldError> {
  const { requests, errors, good } = selectors;
  const causes = {
    requests: selectorError(requests, mustNameSide),
    errors: good === undefined ? sumError(errors, mustNameSide) : errors && 'may not be set beside good',
    good: good && sumError(good, mustNameSide),
  };
  for (const [field, cause] of Object.entries(causes)) if (cause) yield { field: `${at}.${field}`, cause };
}

/** What is wrong with the queries of a check or a preset. With no `source`, only the default's language is known. */
export function* queryErrors(
  check: CheckSpec,
  at: string,
  source = sourceFor(undefined, check.source, ''),
): Generator<FieldError> {
  // A preset leaves `seconds` to its check.
  const { query, compare, pods } = withSeconds({ ...check, seconds: 1 });
  if ([query, compare, pods].filter(Boolean).length !== 1)
    yield { field: at, cause: 'needs exactly one of query and compare, or pods, or a preset' };
  const cause = query && source.language.templateError(query);
  if (cause) yield { field: `${at}.query`, cause };
  if (!compare) return;
  if (cannotCompare(source))
    yield {
      field: `${at}.compare`,
      cause: `needs raw samples, which only a source of the type prometheus has; use query`,
    };
  yield* sideErrors(compare, !compare.stable, `${at}.compare`);
  if (!compare.stable) return;
  yield* sideErrors(compare.stable, false, `${at}.compare.stable`);
}

const OF_SOURCES = ['source', 'min', 'max', 'minPasses', 'failureLimit'] as const;

function* boundErrors(check: CheckSpec, at: string): Generator<FieldError> {
  const { query, compare, pods, min, max, seconds } = check;
  const bounded = min !== undefined || max !== undefined;
  if (query && !bounded) yield { field: at, cause: 'needs min, max or both' };
  if (compare && bounded) yield { field: at, cause: 'is a comparison, so it takes no min or max' };
  if ((min ?? -Infinity) > (max ?? Infinity)) yield { field: `${at}.min`, cause: 'may not be above max' };
  if (takesSeconds(check) !== (seconds !== undefined))
    yield {
      field: `${at}.seconds`,
      cause: seconds ? 'applies only to a -slow preset' : "is required: the bound of one of the histogram's buckets",
    };
  for (const field of pods ? OF_SOURCES : [])
    if (check[field] !== undefined) yield { field: `${at}.${field}`, cause: 'does not apply to a check of pods' };
}

/** The names that are known before a release, where the source's language has no way to spell one. */
function* spellingErrors(rollout: Rollout, check: Check | PodCheck, source: Source, at: string): Generator<FieldError> {
  if (check.kind !== 'threshold' || source.language === PROMQL) return;
  const { namespace = '' } = rollout.metadata;
  const side = { namespace, workload: rollout.spec.workloadRef.name, revision: 'revision', service: 'service' };
  const cause = filledIn(check, source.language, { canary: side, stable: side }, 60);
  if (typeof cause === 'string') yield { field: `${at}.query`, cause: `cannot be filled in: ${cause}` };
}

function* checkErrors(
  rollout: Rollout,
  spec: CheckSpec,
  { presets, sources }: Provided,
  at: string,
): Generator<FieldError> {
  if (spec.preset && !presets.has(spec.preset)) {
    yield { field: `${at}.preset`, cause: `is not one of ${[...presets.keys()].join(', ')}` };
    return;
  }
  const check = withPreset(spec, presets);
  if (!check.name) yield { field: `${at}.name`, cause: 'is required' };
  const source = sourceFor(sources, check.source, rollout.metadata.namespace ?? '');
  const errors = [...queryErrors(check, at, source), ...boundErrors(check, at)];
  const resolved = resolve(spec, presets);
  yield* errors.length > 0 ? errors : spellingErrors(rollout, resolved, source, at);
  if (usesService(resolved) && !hasCanaryService(rollout))
    yield { field: at, cause: 'uses {{service}}, and no step routes traffic to a canary Service' };
}

export function* analysisErrors(rollout: Rollout, presets: Presets, sources?: Sources): Generator<FieldError> {
  // Such a spec is refused as a whole, and may have megabytes of queries.
  if (sizeError(rollout.spec)) return;
  for (const { checks } of checkLists(rollout)) {
    const names = checks.map(({ check }) => check.name ?? check.preset);
    for (const [index, { check, at }] of checks.entries()) {
      yield* checkErrors(rollout, check, { presets, sources }, at);
      if (names[index] && names.indexOf(names[index]) < index) yield { field: `${at}.name`, cause: 'appears twice' };
    }
  }
}

/** The sources that the checks read, each with the field of the first check that does. */
export function sourcesRead(rollout: Rollout, presets: Presets): Map<string | undefined, string> {
  const read = new Map<string | undefined, string>();
  for (const list of checkLists(rollout)) {
    for (const { check, at } of list.checks) {
      const { source, pods } = withPreset(check, presets);
      if (!pods && !read.has(source)) read.set(source, source ? `${at}.source` : list.at);
    }
  }
  return read;
}
