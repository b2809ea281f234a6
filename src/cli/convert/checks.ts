import { sameJson } from '../../core/objects/json.js';
import type { Analysis, CheckSpec } from '../../core/api/analysis.js';
import type { Conversion } from './conversion.js';
import type { Field } from './field.js';
import { uniqueName } from './names.js';

export const MAX_CHECKS = 10;
export const MAX_INTERVAL_SECONDS = 3600;

type NoData = NonNullable<Analysis['noData']>;

/** A check with the settings that the rivals keep for each metric, and Sluice for a whole analysis. */
export interface Check {
  field: Field;
  spec: CheckSpec & { name: string; query: string; minPasses: number };
  isPromQl: boolean;
  noData: NoData;
  intervalSeconds?: number;
  initialDelaySeconds?: number;
}

/** The strictest first. */
const NO_DATA: NoData[] = ['Fail', 'Wait', 'Pass'];

/** Under a stricter `noData` than its own, PromQL can still give a passing value where it has no series, or NaN. */
function queryUnder(conversion: Conversion, noData: NoData, { field, spec, isPromQl, noData: own }: Check): string {
  if (own === noData) return spec.query;
  if (own === 'Pass' && isPromQl) return `(\n${spec.query}\n) >= -Inf or on() vector(${spec.min ?? spec.max ?? 0})`;
  conversion.warn(field, `with no data it counts as ${noData}, since the checks of a step share one noData`);
  return spec.query;
}

/** Measures as often as the most frequent check asks, and gives each of the others at least the time that it had. */
export function analysisOf(conversion: Conversion, checks: Check[]): Analysis {
  const intervals = checks.flatMap((check) => check.intervalSeconds ?? []);
  const intervalSeconds = intervals.length > 0 ? Math.min(MAX_INTERVAL_SECONDS, ...intervals) : undefined;
  const delay = Math.min(MAX_INTERVAL_SECONDS, Math.max(...checks.map((check) => check.initialDelaySeconds ?? 0)));
  const noData = NO_DATA.find((each) => checks.some((check) => check.noData === each)) ?? 'Wait';
  const specs: CheckSpec[] = [];
  for (const check of checks) {
    const { field, spec, intervalSeconds: own, initialDelaySeconds = 0 } = check;
    const pace = own && intervalSeconds ? own / intervalSeconds : 1;
    if (pace > 1)
      conversion.warn(
        field,
        `is measured every ${intervalSeconds ?? 0}s and not every ${own ?? 0}s, with more passes to match`,
      );
    if (initialDelaySeconds !== delay)
      conversion.warn(
        field,
        `begins after ${delay}s and not after ${initialDelaySeconds}s, as all checks of its step do`,
      );
    const name = uniqueName(spec.name, (each) => specs.some((other) => other.name === each));
    const minPasses = Math.ceil(spec.minPasses * pace);
    specs.push(field.becomes({ ...spec, name, query: queryUnder(conversion, noData, check), minPasses }));
  }
  return { intervalSeconds, initialDelaySeconds: delay > 0 ? delay : undefined, noData, checks: specs };
}

/** The analysis that most steps have, if that is more than half of them. */
export function commonAnalysis(analyses: (Analysis | undefined)[]): Analysis | undefined {
  return analyses.find((one) => 2 * analyses.filter((other) => sameJson(one, other)).length > analyses.length);
}
