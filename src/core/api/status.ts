import * as z from 'zod';
import { analysisStatusSchema, time } from './analysis.js';
import { hookStatusSchema } from './hooks.js';
import { headerModifier, intOrString, matches, objectRef, routingSchema } from './spec.js';

export const HISTORY_LENGTH = 10;

const generation = z.number().meta({ type: 'integer', format: 'int64' });

/** The API server then records one owner for the object, not one for each field, and every write is smaller. */
const OURS_ALONE = { 'x-kubernetes-map-type': 'atomic' };

/** Our own digest of a pod template. It is known as soon as the template is. */
const templateHash = z.string().brand<'TemplateHash'>();
/** The label by which Kubernetes tells the pods of two revisions apart. Only the workload's controller can name it. */
export const podHashSchema = z.string().brand<'PodHash'>();

const graceEntry = z.object({
  resource: z.string(),
  action: z.string(),
  lastModified: time,
  completed: z.boolean().optional(),
});

const exitReason = z.enum([
  'Success',
  'Rollback',
  'Abort',
  'Restart',
  'Deleted',
  'Disabled',
  'Bypassed',
  // No release takes this exit now, but one that was stored on it can finish.
  'ScaledToZero',
  'WorkloadDeleted',
  'Unheld',
  'Leftovers',
]);

const desiredTraffic = z.object({
  replicas: intOrString,
  weight: z.int32().optional(),
  matches: matches.optional(),
  requestHeaderModifier: headerModifier.optional(),
});

const setup = z.object({
  workloadRef: objectRef,
  style: z.enum(['canary', 'partition', 'blueGreen']),
  trafficRoutings: z.array(routingSchema),
  disableGenerateCanaryService: z.boolean().optional(),
});

const position = z.object({
  id: z.string(),
  revision: templateHash,
  startedAt: time,
  images: z.array(z.string()).optional(),
  setup: setup.optional().describe('The style, workload and routings with which the release began.'),
  setupDigest: z.string().optional().describe('Tells a setup that was garbled from a spec that has changed.'),
  podHash: podHashSchema.optional().describe('The hash label of the new pods.'),
  stableRevision: podHashSchema.optional(),
  step: z.int32(),
  state: z.enum([
    'Initializing',
    'BeforeStepUpgrade',
    'StepUpgrade',
    'StepTrafficRouting',
    'StepMetricsAnalysis',
    'StepPaused',
    'StepReady',
    'Completed',
  ]),
  stateSince: time,
  stepsHash: z.string(),
  isolated: z.boolean().optional().describe('Whether the stable Service is to be kept off the new pods.'),
  replicas: intOrString.optional().describe('The pods last asked for.'),
  partial: z.boolean().optional().describe('Whether the step left stable pods in place when it began.'),
  peak: intOrString.optional().describe('The most pods asked for before a jump back.'),
  baseline: z.int32().optional().describe('The replicas that an autoscaler would ask for if it counted one side.'),
  spared: z.int32().optional().describe('In a rollback in batches, the pods that never left the revision.'),
  traffic: desiredTraffic.optional().describe('The traffic last asked for.'),
  sharedRoute: z.string().optional().describe('The TrafficRouting that the release takes part in.'),
  exit: exitReason.optional(),
  replaces: templateHash.optional().describe('The template revision of the stable pods.'),
  revertedTo: templateHash.optional(),
  workloadResumed: z.boolean().optional().describe('Whether the exit has come to resuming the workload.'),
  stableMayBeShort: z
    .boolean()
    .optional()
    .describe('Whether the new pods may have been all that served when this exit began.'),
  superseded: z
    .object({ id: z.string(), revision: z.string(), outcome: z.string() })
    .optional()
    .describe('An earlier release whose Cleanup hooks are still to be called.'),
  abortCause: z.string().optional(),
  ended: z.boolean().optional().describe('Whether an abort has finished.'),
});

const condition = z.object({
  type: z.string(),
  status: z.string(),
  reason: z.string(),
  message: z.string(),
  lastUpdateTime: time.optional(),
  lastTransitionTime: time.optional(),
});

const stepStatus = z.object({
  observedWorkloadGeneration: generation.optional(),
  observedRolloutID: z.string().optional(),
  rolloutHash: z.string().optional(),
  stableRevision: z.string().optional(),
  podTemplateHash: z.string(),
  currentStepIndex: z.int32().optional(),
  nextStepIndex: z.int32().describe('Set it to any step to jump there.'),
  currentStepState: z.string().describe('Set it from StepPaused to StepReady to approve.'),
  finalisingStep: z.string(),
  message: z.string().optional(),
  lastUpdateTime: time.optional(),
});

const canaryStatus = stepStatus.extend({
  canaryRevision: z.string(),
  canaryReplicas: z.int32(),
  canaryReadyReplicas: z.int32(),
});

const blueGreenStatus = stepStatus.extend({
  updatedRevision: z.string(),
  updatedReplicas: z.int32(),
  updatedReadyReplicas: z.int32(),
});

const waitingFor = z.object({
  reason: z.string(),
  resource: z.string(),
  message: z.string(),
  since: time,
  until: time.optional(),
  progress: z.object({ count: z.int32(), at: time }).optional(),
});

const progress = z.object({
  scope: z.string().describe('The part of the work to which this record belongs.'),
  at: time.describe('When the deadline last started, moved forward by the time spent in planned waits.'),
  stoppedAt: time.optional().describe('Since when a planned wait has stopped the clock.'),
  best: z.array(z.object({ wait: z.string(), count: z.int32() })).describe('The highest count of each wait so far.'),
});

const historyEntry = z.object({
  revision: z.string(),
  images: z.array(z.string()).optional(),
  replaces: z.string().optional(),
  outcome: z.string(),
  startedAt: time,
  endedAt: time,
});

export const statusSchema = z.object({
  observedGeneration: generation.optional(),
  phase: z.string().optional(),
  message: z.string().optional(),
  currentStepIndex: z.int32(),
  currentStepState: z.string(),
  conditions: z.array(condition).optional(),
  canaryStatus: canaryStatus.optional(),
  blueGreenStatus: blueGreenStatus.optional(),
  canaryWeight: z.int32().optional().describe("The canary's percentage, read back from the route."),
  waitingFor: waitingFor.meta(OURS_ALONE).optional(),
  progress: progress.meta(OURS_ALONE).optional().describe('What the progress deadline is measured from.'),
  graceExpectations: z.array(graceEntry).optional(),
  analysis: analysisStatusSchema.optional().describe('The checks of the running release, or of the last.'),
  hooks: z.array(hookStatusSchema).optional(),
  history: z.array(historyEntry).optional().describe('The last releases, newest first.'),
  position: position.meta(OURS_ALONE).optional().describe("The controller's own record of the release. Do not edit."),
});

export type RolloutStatus = z.output<typeof statusSchema>;
export type RolloutCondition = z.output<typeof condition>;
export type CanaryStatus = z.output<typeof canaryStatus>;
export type GraceEntry = z.output<typeof graceEntry>;
export type Position = z.output<typeof position>;
export type TemplateHash = z.output<typeof templateHash>;
export type PodHash = z.output<typeof podHashSchema>;
export type Setup = z.output<typeof setup>;
export type StepState = Position['state'];
export type Superseded = NonNullable<Position['superseded']>;
/** The stored form also has `Restart`, which stands for the stage Clearing. */
export type ExitReason = Exclude<z.output<typeof exitReason>, 'Restart'>;
export type DesiredTraffic = z.output<typeof desiredTraffic>;
export type WaitingFor = z.output<typeof waitingFor>;
export type Progress = z.output<typeof progress>;
export type HistoryEntry = z.output<typeof historyEntry>;
