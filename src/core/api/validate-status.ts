import type { DateTime } from 'luxon';
import { copy, isRecord } from '../objects/json.js';
import { time } from './analysis.js';
import type { FieldError } from './field-error.js';
import { isSetupGarbled } from './position.js';
import type { Stepping } from './release.js';
import { percent } from './rollout.js';
import type { Replicas } from './spec.js';
import type { Position } from './status.js';
import { stepErrors } from './validate-steps.js';

// The CRD checks only the types of status, and clients that approve or jump may write all of it.

/** Further ahead than a clock is ever wrong. */
const FUTURE_MS = 24 * 3_600_000;
/** Leaves room to count on within an int32. */
const MAX_COUNT = 1e9;

/** Dotted paths, in which `*` is every item of a list. */
const TIMES = [
  ...['position.startedAt', 'position.stateSince', 'graceExpectations.*.lastModified'],
  ...['progress.at', 'progress.stoppedAt', 'waitingFor.since', 'waitingFor.progress.at'],
  ...['analysis.since', 'analysis.windowEnd', 'analysis.sources.*.windowEnd', 'analysis.checks.*.stuckSince'],
  ...['hooks.*.since', 'hooks.*.retryAt', 'hooks.*.job.since'],
];
const COUNTS = [
  'analysis.checks.*.passes',
  'analysis.checks.*.failures',
  ...['failures', 'earlierFailures', 'unsent', 'round'].map((key) => `hooks.*.${key}`),
];
const TOTALS = ['canary', 'stable'].flatMap((side) =>
  ['requests', 'errors'].map((key) => `analysis.checks.*.${side}.${key}`),
);

interface Member {
  field: string;
  parent: Record<string, unknown>;
  key: string;
}

interface Repair extends Member {
  cause: string;
  fresh: unknown;
}

function membersAt(value: unknown, [key = '', ...rest]: string[], at: string): Member[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => membersAt(item, rest, `${at}[${index}]`));
  if (!isRecord(value) || value[key] === undefined) return [];
  return rest.length > 0
    ? membersAt(value[key], rest, `${at}.${key}`)
    : [{ field: `${at}.${key}`, parent: value, key }];
}

/** With no setup, a release runs under the spec, in which admission has kept those fields as they were. */
function garbledSetup(status: unknown): Repair[] {
  return membersAt(status, ['position', 'setup'], 'status')
    .filter(({ parent }) => isSetupGarbled(parent as Position))
    .map((member) => ({ ...member, cause: 'was changed, and is taken from the spec again', fresh: undefined }));
}

function unusable(status: unknown, wall: DateTime): Repair[] {
  const failing = (paths: string[], isUsable: (value: unknown) => boolean, cause: string, fresh: unknown): Repair[] =>
    paths
      .flatMap((path) => membersAt(status, path.split('.'), 'status'))
      .filter(({ parent, key }) => !isUsable(parent[key]))
      .map((member) => ({ ...member, cause, fresh }));
  const upTo = (most: number) => (value: unknown) => typeof value === 'number' && value >= 0 && value <= most;
  const isPast = (value: unknown): boolean =>
    time.safeParse(value).success && upTo(wall.toMillis() + FUTURE_MS)(Date.parse(String(value)));
  return [
    ...garbledSetup(status),
    ...failing(TIMES, isPast, 'is no time in the past, and was set to now', wall.toJSDate().toISOString()),
    ...failing(COUNTS, upTo(MAX_COUNT), 'is out of range, and was set to 0', 0),
    ...failing(TOTALS, upTo(2 ** 100), 'is out of range, and was set to 0', 0),
  ];
}

/** A status that was usable at one time is so at any later one. */
const usableAt = new WeakMap<object, number>();

/** Status with a fresh value for each field that is unusable and can have one. Undefined if there is none. */
export function repairStatus<Status>(
  stored: Status,
  wall: DateTime,
): { status: Status; errors: FieldError[] } | undefined {
  if (!isRecord(stored) || (usableAt.get(stored) ?? Infinity) <= wall.toMillis()) return undefined;
  if (unusable(stored, wall).length === 0) {
    usableAt.set(stored, wall.toMillis());
    return undefined;
  }
  const status = copy(stored);
  const errors = unusable(status, wall);
  for (const { parent, key, fresh } of errors) parent[key] = fresh;
  return { status, errors };
}

function isPodCount(replicas: Replicas): boolean {
  return typeof replicas === 'number' ? replicas >= 0 : (percent(replicas) ?? Infinity) <= 100;
}

/** What the steps cannot go on from. No value could stand in for these, and no exit needs them. */
export function* positionErrors({ step, desired, alreadyUpdated }: Stepping, steps: number): Generator<FieldError> {
  const { replicas, peak, traffic } = desired;
  const outOfRange = (field: string, value: unknown, range: string): FieldError => ({
    field: `status.position.${field}`,
    cause: `is ${JSON.stringify(value)}, ${range}`,
  });
  if (step < 1 || step > steps) yield outOfRange('step', step, `and the Rollout has ${steps} steps`);
  for (const [field, count] of Object.entries({
    replicas,
    peak,
    spared: alreadyUpdated,
    'traffic.replicas': traffic?.replicas,
  }))
    if (count !== undefined && !isPodCount(count)) yield outOfRange(field, count, 'which is no number of pods');
  if (!traffic) return;
  const { weight = 0, mirror = 1, matches, requestHeaderModifier } = traffic;
  if (weight < 0 || weight > 100) yield outOfRange('traffic.weight', weight, 'which is no percentage');
  if (mirror < 1 || mirror > 100) yield outOfRange('traffic.mirror', mirror, 'which is no percentage');
  for (const { field, cause } of stepErrors([{ replicas: 1, matches, requestHeaderModifier }], 'canary', ''))
    yield { field: field.replace('[0]', 'status.position.traffic'), cause };
}
