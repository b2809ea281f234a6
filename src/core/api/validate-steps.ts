import type { FieldError } from './field-error.js';
import { percent } from './rollout.js';
import type { Match, Replicas, Step } from './spec.js';
import type { Style } from './workload-kinds.js';

/** With more than this share of the pods replaced, the stable side could not carry the traffic that a step leaves it. */
export const PARTITION_PERCENT_LIMIT = 50;

const MAX_MATCHES = 16;

function isShare(text: string, least = 1): boolean {
  const value = percent(text) ?? -1;
  return value >= least && value <= 100;
}

function amount(replicas: Replicas): number {
  return typeof replicas === 'number' ? replicas : (percent(replicas) ?? 0);
}

function replicasError(step: Step, previous: Replicas | undefined, limit: number): string | undefined {
  const { replicas, traffic, mirror, matches = [] } = step;
  if (replicas === undefined) return 'is required';
  if (typeof replicas === 'number' ? replicas < 1 : !isShare(replicas)) {
    return `must be an integer above 0 or a whole percentage from 1% to 100%, not ${JSON.stringify(replicas)}`;
  }
  if (previous !== undefined && typeof previous === typeof replicas && amount(replicas) < amount(previous)) {
    return `may not be lower than the step before (${previous})`;
  }
  if ((traffic ?? mirror ?? matches[0]) && typeof replicas === 'string' && amount(replicas) > limit) {
    return `may not be above ${limit}% in a partition step with traffic or matches`;
  }
  return undefined;
}

function pathError(value: string): string | undefined {
  if (!value.startsWith('/')) return 'must start with "/"';
  if (/\/\/|\/\.\.?(\/|$)|%2f/i.test(value)) return 'must not contain "//", "%2F" or a "." or ".." segment';
  if (!/^([\w/.~!$&'()*+,;=:@-]|%[0-9a-f]{2})+$/i.test(value)) return 'has a character that must be percent-encoded';
  return undefined;
}

function* matchErrors({ path, headers = [], queryParams = [] }: Match, at: string): Generator<FieldError> {
  if (!path && headers.length + queryParams.length === 0) {
    yield { field: at, cause: 'needs a path, a header or a query parameter; an empty match would take every request' };
  }
  const cause = path && path.type !== 'RegularExpression' ? pathError(path.value) : undefined;
  if (cause) yield { field: `${at}.path.value`, cause };
  const lists = {
    headers: headers.map(({ name }) => name.toLowerCase()),
    queryParams: queryParams.map(({ name }) => name),
  };
  for (const [list, names] of Object.entries(lists)) {
    const repeated = names.findIndex((name, index) => names.indexOf(name) !== index);
    if (repeated >= 0) yield { field: `${at}.${list}[${repeated}].name`, cause: 'appears twice in this match' };
  }
}

function mirrorError({ mirror, traffic, matches = [], requestHeaderModifier }: Step): string | undefined {
  if (mirror === undefined) return undefined;
  if (!isShare(mirror)) return `must be a whole percentage from 1% to 100%, not ${JSON.stringify(mirror)}`;
  if (traffic ?? matches[0]) return 'may not be set beside traffic or matches; give each its own step';
  return requestHeaderModifier && 'may not be set beside requestHeaderModifier, since a copy keeps its headers';
}

export function* stepErrors(steps: Step[], style: Style, at: string, partitionLimit = 100): Generator<FieldError> {
  if (steps.length === 0)
    yield { field: at, cause: 'needs at least one step, here or in the defaults of a RolloutPolicy' };
  for (const [index, step] of steps.entries()) {
    const field = `${at}[${index}]`;
    const cause = replicasError(step, steps[index - 1]?.replicas, style === 'partition' ? partitionLimit : 100);
    if (cause) yield { field: `${field}.replicas`, cause };
    const least = style === 'blueGreen' ? 0 : 1;
    if (step.traffic !== undefined && !isShare(step.traffic, least)) {
      const cause = `must be a whole percentage from ${least}% to 100%, not ${JSON.stringify(step.traffic)}`;
      yield { field: `${field}.traffic`, cause };
    }
    const ofMirror = mirrorError(step);
    if (ofMirror) yield { field: `${field}.mirror`, cause: ofMirror };
    const { set = [], add = [] } = step.requestHeaderModifier ?? {};
    if ([...set, ...add].some(({ value }) => /\p{Cc}/u.test(value)))
      yield { field: `${field}.requestHeaderModifier`, cause: 'a value has a control character' };
    if ((step.matches?.length ?? 0) > MAX_MATCHES)
      yield { field: `${field}.matches`, cause: `may have at most ${MAX_MATCHES} entries` };
    if ((step.pause?.duration ?? 0) < 0) yield { field: `${field}.pause.duration`, cause: 'may not be negative' };
    for (const [position, match] of (step.matches ?? []).entries())
      yield* matchErrors(match, `${field}.matches[${position}]`);
  }
}
