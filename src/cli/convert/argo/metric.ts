import type { Check } from '../checks.js';
import type { Conversion } from '../conversion.js';
import { MAX_INT, type Field } from '../field.js';
import { METRIC_SOURCES } from '../metrics/registry.js';
import { useSource } from '../metrics/source.js';
import { shortName } from '../names.js';
import type { Arguments } from './arguments.js';
import { verdictsOf, type Verdicts } from './conditions.js';
import { forSameSide, type Sides } from './sides.js';

export interface Metric {
  field: Field;
  args: Arguments;
  dryRun: boolean;
  /** It runs beside the steps, and not as one of them. */
  inBackground: boolean;
}

/** The name and the settings of the one provider that a metric has. */
export function providerOf(metric: Field): [string, Field] {
  const [entry, ...more] = metric.get('provider').entries();
  return entry && more.length === 0 ? entry : metric.get('provider').refuse('must have exactly one entry');
}

function noDataOf(
  conversion: Conversion,
  metric: Field,
  { passesEmpty, passesNaN }: Verdicts,
  isPromQl: boolean,
): Check['noData'] {
  const isMeant = metric.get('successCondition').isSet;
  const noData = passesEmpty || (passesNaN && isMeant) ? 'Pass' : passesNaN ? 'Wait' : 'Fail';
  if (isPromQl ? passesEmpty !== passesNaN : noData === 'Wait')
    conversion.warn(
      metric,
      `Argo passed ${passesEmpty ? 'an empty result but not NaN' : 'NaN but not an empty result'}. Both now count as ${noData}`,
    );
  return noData;
}

function minPassesOf(conversion: Conversion, { field, inBackground }: Metric): number {
  const [count, inARow] = [field.get('count').positive(), field.get('consecutiveSuccessLimit').positive()];
  if (inBackground) {
    const span = count ?? inARow ?? (field.get('interval').isSet ? undefined : 1);
    const longer =
      span === undefined
        ? ''
        : `, and it is measured until the release ends and not ${span === 1 ? 'once' : `${span} times`}`;
    conversion.warn(field, `each step now waits for it to pass once${longer}`);
    return 1;
  }
  if (!count && !inARow && field.get('interval').isSet)
    field.refuse('has an interval and no count, so its step never ends');
  return inARow ?? count ?? 1;
}

function failureLimitOf(conversion: Conversion, metric: Field): number {
  const field = metric.get('failureLimit');
  const limit = field.integer(-1) ?? 0;
  if (limit > 0)
    conversion.warn(field, 'counts failures in a row, where Argo counted all of them; and passes must come in a row');
  return limit < 0 ? MAX_INT : limit;
}

export function checkOf(conversion: Conversion, metric: Metric, sides: Sides): Check {
  const { field, args, dryRun } = metric;
  const [key, provider] = providerOf(field);
  const type = METRIC_SOURCES.get(key.toLowerCase()) ?? provider.refuse("is not among Sluice's types of source");
  const verdicts = verdictsOf(field, (each) => args.condition(each));
  const { min, max, member, isOfAll } = verdicts;
  const every = isOfAll ? { min, max } : undefined;
  const measurement = type.fromArgo({ conversion, provider, member, every, secretIn: args.secretIn.bind(args) });
  const query = forSameSide(provider, measurement.query, type.matchers, sides);
  const isPromQl = type.type === 'prometheus';
  const [minPasses, failureLimit] = [minPassesOf(conversion, metric), failureLimitOf(conversion, field)];
  const [intervalSeconds, initialDelaySeconds] = [field.get('interval').seconds(), field.get('initialDelay').seconds()];
  if (verdicts.isStrict)
    conversion.warn(field, "a strict bound is moved in its tenth digit, because Sluice's bounds themselves pass");
  if (verdicts.hasGap)
    conversion.warn(field, 'a value that meets neither condition now fails, where Argo would have paused');
  conversion.leaveOut(field, {
    consecutiveErrorLimit: 'while a source fails, a step that has not passed yet waits, and nothing aborts',
    inconclusiveLimit: 'a measurement passes or fails',
  });
  const name = shortName(field.get('name').requiredText());
  return {
    field,
    isPromQl,
    noData: noDataOf(conversion, field, verdicts, isPromQl),
    intervalSeconds: intervalSeconds === 0 ? undefined : intervalSeconds,
    initialDelaySeconds,
    spec: {
      name,
      ...useSource(conversion, provider, type, { ...measurement, query }),
      min,
      max,
      minPasses,
      failureLimit,
      dryRun: dryRun || undefined,
    },
  };
}
