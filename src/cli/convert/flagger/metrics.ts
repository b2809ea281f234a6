import type { Check } from '../checks.js';
import type { Conversion } from '../conversion.js';
import { quoted, type Field } from '../field.js';
import { UNVERIFIED } from '../metrics/credentials.js';
import type { Measurement, MetricSource } from '../metrics/metric-source.js';
import { PROMETHEUS } from '../metrics/prometheus.js';
import { METRIC_SOURCES } from '../metrics/registry.js';
import { useSource } from '../metrics/source.js';
import { shortName } from '../names.js';
import type { BuiltInQueries } from './built-in.js';
import { resolve } from './reference.js';
import { forSameSide, TARGET, type Sides } from './sides.js';

const MAX_QUERY_LENGTH = 8192;
const SUCCESS_RATE = 'request-success-rate';

export interface MetricContext {
  sides: Sides;
  builtIn: BuiltInQueries | undefined;
  intervalSeconds: number;
  /** Failed rounds that are tolerated. */
  failureLimit: number;
}

function withVariables(conversion: Conversion, metric: Field, field: Field, query: string, { service }: Sides): string {
  const variables = new Map<string, string | undefined>([
    ['name', conversion.name],
    ['namespace', '{{namespace}}'],
    ['target', TARGET],
    ['service', service],
    ['ingress', conversion.root.get('spec', 'ingressRef', 'name').text()],
    ['interval', metric.get('interval').text() ?? '1m'],
  ]);
  for (const [key, each] of metric.get('templateVariables').entries()) {
    if (each.text()?.includes('{{')) each.refuse('has "{{" in its value');
    variables.set(`variables.${key}`, each.text() ?? '');
  }
  let length = query.length;
  const checkLength = (): void => {
    if (length > MAX_QUERY_LENGTH) field.refuse(`is longer than ${MAX_QUERY_LENGTH} characters`);
  };
  checkLength();
  return query.trim().replace(/\{\{([^{}]*)\}\}/g, (whole, name: string) => {
    const value =
      variables.get(name.trim()) ?? field.refuse(`has ${quoted(whole)}, for which the converter has no value`);
    length += value.length;
    checkLength();
    return value;
  });
}

function fromTemplate(conversion: Conversion, metric: Field, { sides }: MetricContext): [MetricSource, Measurement] {
  const { spec } = resolve(conversion, metric.get('templateRef'), 'MetricTemplate');
  const [provider, field] = [spec.get('provider'), spec.get('query')];
  const type = METRIC_SOURCES.get(provider.get('type').text() ?? 'prometheus');
  if (!type?.fromFlagger) return provider.get('type').refuse("is not among Sluice's types of source");
  conversion.leaveOut(provider, { insecureSkipVerify: UNVERIFIED });
  const query = forSameSide(
    field,
    withVariables(conversion, metric, field, field.requiredText(), sides),
    type.matchers,
    sides,
  );
  const windowSeconds = metric.get('interval').seconds() ?? 60;
  return [type, type.fromFlagger({ conversion, provider, query, windowSeconds })];
}

/** A query in the Canary itself, or one of Flagger's own. Both go to its Prometheus. */
function fromCanary(
  conversion: Conversion,
  metric: Field,
  { sides, builtIn }: MetricContext,
): [MetricSource, Measurement] {
  const name = metric.get('name').requiredText();
  const key = name === SUCCESS_RATE || name === 'request-duration' ? name : undefined;
  const template = metric.get('query').text() ?? (key && builtIn?.[key]);
  if (!template)
    metric.refuse(
      key
        ? 'is built into Flagger, and the converter has no query for it with this provider'
        : 'has no templateRef and no query',
    );
  const query = forSameSide(
    metric,
    withVariables(conversion, metric, metric, template, sides),
    PROMETHEUS.matchers,
    sides,
  );
  const url = conversion.root.get('spec', 'metricsServer').text();
  return [PROMETHEUS, { query, settings: url ? { url } : undefined }];
}

function boundsOf(metric: Field): { min?: number; max?: number } {
  const [range, threshold] = [metric.get('thresholdRange'), metric.get('threshold').number()];
  const [min, max] = [range.get('min').number(), range.get('max').number()];
  if (min !== undefined || max !== undefined)
    return (min ?? -Infinity) > (max ?? Infinity) ? range.refuse('has a min above its max') : { min, max };
  if (threshold === undefined) return range.refuse('is required');
  return metric.get('name').text() === SUCCESS_RATE && !metric.get('templateRef').isSet
    ? { min: threshold }
    : { max: threshold };
}

/** The check for one round. */
export function checkOf(conversion: Conversion, metric: Field, context: MetricContext): Check {
  const { intervalSeconds, failureLimit, sides } = context;
  const [name, bounds] = [shortName(metric.get('name').requiredText()), boundsOf(metric)];
  const [type, measurement] = (metric.get('templateRef').isSet ? fromTemplate : fromCanary)(
    conversion,
    metric,
    context,
  );
  const { source, query } = useSource(conversion, metric, type, measurement);
  if (sides.canaryDeployment && query.includes(sides.canaryDeployment))
    conversion.note(
      metric,
      `${sides.canaryDeployment} is Sluice's canary Deployment, whose name follows from those of the Rollout and the target`,
    );
  if (query.includes(`${sides.hashLabel}="{{revision}}"`))
    conversion.warn(
      metric,
      `both sides now have the same labels, so the query also asks for ${sides.hashLabel}. Its series must have that label`,
    );
  const spec = { name, source, query, ...bounds, minPasses: 1, failureLimit };
  return { field: metric, spec, isPromQl: type === PROMETHEUS, noData: 'Fail', intervalSeconds };
}
