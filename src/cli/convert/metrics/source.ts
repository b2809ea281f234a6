import { SOURCE_TYPES } from '../../../controller/external/sources/registry.js';
import { PROMQL, type QueryLanguage } from '../../../core/analysis/source.js';
import { copy, isRecord } from '../../../core/objects/json.js';
import type { Conversion } from '../conversion.js';
import type { Field } from '../field.js';
import { FILL_IN, type Measurement, type MetricSource } from './metric-source.js';

/** Leaves room for what a step's other checks may make it need. Sluice takes 2,048. */
const MAX_QUERY_LENGTH = 1980;

/** As the chart writes it into the sources file. */
function mounted(value: unknown): unknown {
  if (!isRecord(value)) return value;
  if ('secretKeyRef' in value) return { file: 'mounted' };
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, mounted(member)]));
}

function languageOf(field: Field, type: string, { settings, examples = {} }: Measurement): QueryLanguage {
  if (!settings) return PROMQL;
  if (JSON.stringify(settings).includes('{{')) field.refuse('has an address or a header that changes with the release');
  const filled = Object.entries(copy(settings)).map(([key, value]) => [
    key,
    value === FILL_IN ? (examples[key] ?? value) : value,
  ]);
  const { data, error } = SOURCE_TYPES.get(type)?.safeParse(mounted(Object.fromEntries(filled))) ?? {};
  const [issue] = error?.issues ?? [];
  return (
    data?.language ??
    field.refuse(`gives a source whose ${issue?.path.join('.') ?? ''} is not valid: ${issue?.message ?? ''}`)
  );
}

/** Holds a query and its source to the controller's own rules, and asks for that source in the chart's values. */
export function useSource(
  conversion: Conversion,
  field: Field,
  { type }: MetricSource,
  measurement: Measurement,
): { source?: string; query: string } {
  const query = measurement.query.trim();
  if (query.length > MAX_QUERY_LENGTH) field.refuse(`has a query of more than ${MAX_QUERY_LENGTH} characters`);
  const cause = languageOf(field, type, measurement).templateError(query);
  if (cause) field.refuse(`has a query that ${cause}`);
  if (!measurement.settings) {
    conversion.note(
      field,
      "reads the default source, so the chart's prometheus.url must be the server that was used until now",
    );
    return { query };
  }
  const settings = copy(measurement.settings);
  const source = conversion.values.addSource(type, settings, conversion.namespace);
  if (JSON.stringify(settings).includes(FILL_IN))
    conversion.warn(field, `needs the source ${source}. Replace each "${FILL_IN}" in the values at the end`);
  else conversion.note(field, `needs the source ${source}, from the values at the end`);
  return { source, query };
}
