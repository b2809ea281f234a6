import type { Conversion } from '../conversion.js';
import type { Field } from '../field.js';
import type { Json } from '../objects.js';

/** Stands in the chart's values for what the files do not tell. */
export const FILL_IN = 'FILL IN';

export interface Measurement {
  /** An entry of the chart's `sources`, but for its type. Unset for the default source. */
  settings?: Json;
  /** Valid values for the settings that are `FILL_IN`, so that the rest can be checked. */
  examples?: Json;
  query: string;
}

export interface Credential {
  secretKeyRef: { name: string; key: string };
}

export interface ArgoMetric {
  conversion: Conversion;
  /** The entry of `provider`. */
  provider: Field;
  /** The keys and indexes by which the conditions reach into `result`. */
  member: string[];
  /** Set if the conditions ask every value to be within these bounds. */
  every?: { min?: number; max?: number };
  /** The Secret that an argument names, if the field holds nothing but `prefix` and that argument. */
  secretIn: (field: Field, prefix?: string) => Credential | undefined;
}

export interface FlaggerMetric {
  conversion: Conversion;
  /** The MetricTemplate's `provider`. */
  provider: Field;
  query: string;
  windowSeconds: number;
}

/** How the rivals' metrics of one vendor become queries of one type of source. */
export interface MetricSource {
  /** In the chart's `sources`. */
  type: string;
  /** Finds each `label` that a query compares with a `value`, and in PromQL the `operator`. It needs the flags d and g. */
  matchers?: RegExp;
  fromArgo(metric: ArgoMetric): Measurement;
  fromFlagger?(metric: FlaggerMetric): Measurement;
}

export function secretKey(name: string, key: string): Credential {
  return { secretKeyRef: { name, key } };
}

/** For a source that Sluice reads bucket by bucket, where a rival read one window. */
export function warnOfBuckets(conversion: Conversion, field: Field, seconds: number): void {
  conversion.warn(
    field,
    `Sluice reads windows of its own, in buckets of ${seconds}s, and judges the worst. If the query counts or adds up, check that its bounds suit that time`,
  );
}

export function bucketOf(windowSeconds: number): number {
  return Math.min(3600, 60 * Math.max(1, Math.ceil(windowSeconds / 60)));
}
