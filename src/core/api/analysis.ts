import * as z from 'zod';

const DNS_LABEL = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;

export const shortName = z.string().max(63).regex(DNS_LABEL);
const RFC_3339 = z.iso.datetime({ offset: true });
/** A refinement, which the CRD leaves out: there, the format says the same. */
export const time = z
  .string()
  .refine((text) => RFC_3339.safeParse(text).success)
  .meta({ format: 'date-time' });
const promQl = z.string().min(1).max(2048);
const outcomes = {
  errors: promQl.optional().describe('The same, for those that failed. Several may be joined by +.'),
  good: promQl.optional().describe("In place of errors, such as a histogram's bucket. The rest count as errors."),
};
const selectors = z.object({ requests: promQl.describe('A selector of counters.'), ...outcomes });

const comparison = z.object({
  requests: promQl.optional().describe('A selector of counters, filled in once for each side.'),
  ...outcomes,
  stable: selectors.optional().describe('Selectors for the stable side, if placeholders cannot tell the sides apart.'),
  minRequests: z.int32().min(1).optional().describe('Canary requests that each step needs. Default 200.'),
  toleratedRatio: z.number().min(1).max(100).optional().describe('Of canary to stable error rate. Default 1.5.'),
  maxErrorRate: z.number().min(0).max(1).optional().describe("A ceiling on the canary's, whatever stable does."),
});

const criteria = z.object({
  source: shortName.optional().describe("One that the administrator has named. Default: the controller's Prometheus."),
  query: promQl.optional().describe("Gives one number, in the source's language."),
  min: z.number().optional().describe('The lowest value that passes.'),
  max: z.number().optional().describe('The highest value that passes.'),
  minPasses: z.int32().min(1).optional().describe('Passes in a row that each step needs. Default 3.'),
  failureLimit: z.int32().min(0).optional().describe('Failures in a row that are tolerated. Default 2.'),
  compare: comparison.optional().describe("Compares the canary's error rate with stable's."),
  seconds: z.number().min(0.0001).max(3600).optional().describe('For a -slow preset: the bound of one of its buckets.'),
  pods: z
    .object({ maxRestarts: z.int32().min(0).optional().describe('In one pod, within this release. Default 0.') })
    .optional()
    .describe('Fails if a new pod restarts too often or cannot start. It needs no source.'),
  dryRun: z.boolean().optional().describe('Measured and shown, but never holds or fails a release.'),
});

const check = criteria.extend({
  name: shortName.optional().describe("Default: the preset's."),
  preset: shortName.optional().describe('Gives the fields that this check leaves out.'),
});

export const analysisSchema = z.object({
  intervalSeconds: z.int32().min(1).max(3600).optional().describe('Default 30. At least the scrape interval.'),
  noData: z.enum(['Wait', 'Fail', 'Pass']).optional().describe('What a measurement with no data counts as.'),
  initialDelaySeconds: z.int32().min(0).max(3600).optional().describe('How long new pods have traffic unjudged.'),
  checks: z.array(check).max(10).describe('All of these must pass.'),
});

/** An administrator's file. No API server prunes it, so unknown fields are refused here. */
export const presetsSchema = z.record(shortName, criteria.extend({ compare: comparison.strict().optional() }).strict());

const counts = z.object({
  requests: z.number().describe('All requests.'),
  errors: z.number().describe('Those that failed.'),
});

const checkStatus = z.object({
  name: z.string().describe("The check's name."),
  digest: z.string().describe('Of the definition. An edited check starts again.'),
  query: z.string().describe('As it was last sent.'),
  source: z.string().optional().describe('Unset for the default.'),
  ofPods: z.boolean().optional().describe('Set for a check of pods, which has no query.'),
  dryRun: z.boolean().optional().describe('If set, the verdict has no effect.'),
  value: z.number().optional().describe('For a comparison, the evidence that the canary is worse.'),
  threshold: z
    .object({ min: z.number().optional().describe('The lower.'), max: z.number().optional().describe('The upper.') })
    .describe('The bounds on the value.'),
  verdict: z.enum(['Pending', 'Passed', 'Failed', 'Skipped']).describe('Failed aborts the release.'),
  measurement: z.enum(['Pass', 'Fail', 'NoData', 'SourceError']).optional().describe('The latest.'),
  message: z.string().describe('What was measured, for people.'),
  passes: z.int32().describe('In a row.'),
  failures: z.int32().describe('In a row.'),
  canary: counts.optional().describe('In this step.'),
  stable: counts.optional().describe('In this step.'),
  logLikelihoods: z.array(z.number()).optional().describe("The comparison's state, over the whole release."),
  stuckSince: time.optional().describe('Since when a container has been kept from starting by what may pass.'),
  earlierRestarts: z
    .array(
      z.object({
        container: z.string().describe("The pod's UID and its name."),
        count: z.int32().describe('Its restarts.'),
      }),
    )
    .optional()
    .describe('What a pod check leaves out, for pods that are older than the release.'),
});

export const analysisStatusSchema = z.object({
  release: z.string().describe('The id of the position that was measured.'),
  step: z.int32().describe('The step whose checks these are.'),
  since: time
    .optional()
    .describe("When that step's traffic was in place and warm. Until it is set, only pods are checked."),
  windowEnd: time.optional().describe('Up to when the default source has been read.'),
  sources: z
    .array(
      z.object({ name: z.string().describe('Its name.'), windowEnd: time.describe('Up to when it has been read.') }),
    )
    .optional()
    .describe('The same for the other sources, which have delays of their own.'),
  warmPods: z.int32().optional().describe('The most new pods that a warm-up has begun for.'),
  checks: z.array(checkStatus).describe('The state of each check.'),
});

export const dryRunsSchema = z.array(
  z.object({
    check: z.string().describe("The check's name."),
    step: z.int32().describe('The step.'),
    wouldHave: z.enum(['Failed', 'Held']).describe('What the check would have done to the release.'),
    message: z.string().describe('What was measured.'),
  }),
);

export const checkRunSchema = z.object({
  id: z.string().describe('The value of the annotation that asked for it.'),
  error: z.string().optional().describe('Why some or all of the queries were not run.'),
  queries: z
    .array(
      z.object({
        check: z.string().describe("The check's name."),
        source: z.string().optional().describe('Unset for the default.'),
        query: z.string().describe('Filled in for the stable pods.'),
        value: z.number().optional().describe('What it gives.'),
        error: z.string().optional().describe('Why it gives no number.'),
        note: z.string().optional().describe('What else there is to know.'),
      }),
    )
    .describe('The results.'),
});

export type DryRun = z.output<typeof dryRunsSchema>[number];
export type CheckRun = z.output<typeof checkRunSchema>;
export type Analysis = z.output<typeof analysisSchema>;
export type CheckSpec = z.output<typeof check>;
export type Presets = ReadonlyMap<string, z.output<typeof criteria>>;
export type Counts = z.output<typeof counts>;
export type CheckStatus = z.output<typeof checkStatus>;
export type AnalysisStatus = z.output<typeof analysisStatusSchema>;
