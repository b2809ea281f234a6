import * as z from 'zod';
import { analysisStatusSchema, checkRunSchema, dryRunsSchema, time } from './analysis.js';
import {
  abortedWithSchema,
  actorsSchema,
  attributionSchema,
  changeCauseSchema,
  historyEntrySchema,
  imagesSchema,
  overriddenSchema,
} from './history.js';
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
  resource: z.string().describe('The object, as Kind/name.'),
  action: z.string().describe('What was last done to it.'),
  lastModified: time.describe('When that was done.'),
  completed: z.boolean().optional().describe('Whether its grace period has run.'),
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

export const stickyId = z.string().regex(/^[a-z0-9-]{1,80}$/);

const desiredTraffic = z.object({
  replicas: intOrString.describe('The pods that must be ready before they get this traffic.'),
  weight: z.int32().optional().describe('The percentage of requests.'),
  matches: matches.optional().describe('The requests that go to the new revision.'),
  requestHeaderModifier: headerModifier.optional().describe('Changes to those requests.'),
  mirror: z.int32().optional().describe('The percentage of requests that are copied to the new revision.'),
  stickyId: stickyId.optional().describe('What the cookies of sticky routings say.'),
});

const setup = z.object({
  workloadRef: objectRef.describe('The workload.'),
  style: z.enum(['canary', 'partition', 'blueGreen']).describe('How the new pods are run.'),
  trafficRoutings: z.array(routingSchema).describe('The Services and routes.'),
  disableGenerateCanaryService: z.boolean().optional().describe('Whether the release does without a canary Service.'),
});

const members = z
  .array(
    z.object({
      name: z.string().describe("The member's name."),
      release: z.string().describe('Tells that release from its others.'),
    }),
  )
  .optional()
  .describe('The releases of its group that its abort or revert takes back too.');

const historyEntry = historyEntrySchema.extend({ members });

const position = z.object({
  id: z.string().describe('Tells this release from another of the same revision.'),
  revision: templateHash.describe("Sluice's hash of the pod template that is being released."),
  startedAt: time.describe('When the release began.'),
  images: imagesSchema,
  changeCause: changeCauseSchema,
  setup: setup.optional().describe('The style, workload and routings with which the release began.'),
  setupDigest: z.string().optional().describe('Tells a setup that was garbled from a spec that has changed.'),
  podHash: podHashSchema.optional().describe('The hash label of the new pods.'),
  stableRevision: podHashSchema.optional().describe('The hash label of the stable pods.'),
  step: z.int32().describe('The step, from 1.'),
  state: z
    .enum([
      'Initializing',
      'BeforeStepUpgrade',
      'StepUpgrade',
      'StepTrafficRouting',
      'StepMetricsAnalysis',
      'StepPaused',
      'StepReady',
      'Completed',
    ])
    .describe('How far that step has come.'),
  stateSince: time.describe('When that state began.'),
  stepsHash: z.string().describe('Of the steps as they were last read.'),
  steps: z.string().optional().describe('Those steps as JSON, from which an edit is told.'),
  isolated: z.boolean().optional().describe('Whether the stable Service is to be kept off the new pods.'),
  unexposed: z.boolean().optional().describe('Whether the first new pods are still to be let into service.'),
  replicas: intOrString.optional().describe('The pods last asked for.'),
  partial: z.boolean().optional().describe('Whether the step left stable pods in place when it began.'),
  peak: intOrString.optional().describe('The most pods asked for before a jump back.'),
  baseline: z.int32().optional().describe('The replicas that an autoscaler would ask for if it counted one side.'),
  spared: z.int32().optional().describe('In a rollback in batches, the pods that never left the revision.'),
  traffic: desiredTraffic.optional().describe('The traffic last asked for.'),
  sharedRoute: z.string().optional().describe('The TrafficRouting that the release takes part in.'),
  overridden: overriddenSchema,
  members,
  passed: z.enum(['Step', 'All']).optional().describe('What it has passed, while it waits for its group.'),
  abortedWith: abortedWithSchema,
  exit: exitReason
    .optional()
    .describe('Why the steps have ended. Restart: what the release before set up is being removed.'),
  replaces: templateHash.optional().describe('The template revision of the stable pods.'),
  revertedTo: templateHash.optional().describe('The stable template, once the workload is back on it.'),
  workloadResumed: z.boolean().optional().describe('Whether the exit has come to resuming the workload.'),
  stableMayBeShort: z
    .boolean()
    .optional()
    .describe('Whether the new pods may have been all that served when this exit began.'),
  superseded: z
    .object({
      id: z.string().describe('Its id.'),
      revision: z.string().describe('Its revision.'),
      outcome: z.string().describe('How it ended.'),
    })
    .optional()
    .describe('An earlier release whose Cleanup hooks are still to be called.'),
  abortCause: z.string().optional().describe('Why Sluice itself aborted the release.'),
  ended: z.boolean().optional().describe('Whether an abort has finished.'),
});

const condition = z.object({
  type: z
    .string()
    .describe('Progressing, Succeeded, Terminating, Ready, Reconciling, Stalled, Unheld or MayLoseRequests.'),
  status: z.string().describe('True or False.'),
  reason: z.string().describe('The cause, in one word for programs.'),
  message: z.string().describe('The cause, for people.'),
  lastUpdateTime: time.optional().describe('When anything in this condition last changed.'),
  lastTransitionTime: time.optional().describe('When its status last changed.'),
});

const stepStatus = z.object({
  observedWorkloadGeneration: generation.optional().describe("The workload's generation that this describes."),
  observedRolloutID: z.string().optional().describe("The workload's rollout-id label, or else the revision."),
  rolloutHash: z.string().optional().describe('Of the steps.'),
  stableRevision: z.string().optional().describe('The hash label of the stable pods.'),
  podTemplateHash: z.string().describe('The hash label of the new pods.'),
  currentStepIndex: z.int32().optional().describe('The step, from 1.'),
  nextStepIndex: z.int32().describe('Set it to any step to jump there.'),
  currentStepState: z.string().describe('Set it from StepPaused to StepReady to approve.'),
  finalisingStep: z.string().describe('What an exit is doing; END once it is done.'),
  message: z.string().optional().describe('The same as status.message.'),
  lastUpdateTime: time.optional().describe("When the step's state began."),
});

const canaryStatus = stepStatus.extend({
  canaryRevision: z.string().describe('The revision in release, by the name that commands take.'),
  canaryReplicas: z.int32().describe('Pods of that revision.'),
  canaryReadyReplicas: z.int32().describe('Those of them that are ready.'),
});

const blueGreenStatus = stepStatus.extend({
  updatedRevision: z.string().describe('The revision in release, by the name that commands take.'),
  updatedReplicas: z.int32().describe('Pods of that revision.'),
  updatedReadyReplicas: z.int32().describe('Those of them that are ready.'),
});

const waitingFor = z.object({
  reason: z.string().describe('The kind of wait, in one word for programs.'),
  resource: z.string().describe('The object, as Kind/name.'),
  message: z.string().describe('What is awaited, or what is wrong.'),
  since: time.describe('When the wait began.'),
  until: time.optional().describe('When it ends, if it is timed.'),
  progress: z
    .object({ count: z.int32().describe('A count, such as of ready pods.'), at: time.describe('When it was reached.') })
    .optional()
    .describe('The furthest that this wait has come.'),
});

const progress = z.object({
  scope: z.string().describe('The part of the work to which this record belongs.'),
  at: time.describe('When the deadline last started, moved forward by the time spent in planned waits.'),
  stoppedAt: time.optional().describe('Since when a planned wait has stopped the clock.'),
  best: z
    .array(
      z.object({
        wait: z.string().describe('Its reason and object.'),
        count: z.int32().describe('Its highest count.'),
      }),
    )
    .describe('The highest count of each wait so far.'),
});

export const statusSchema = z.object({
  observedGeneration: generation.optional().describe('The generation of the spec that this describes.'),
  phase: z.string().optional().describe('Initial, Healthy, Progressing, Degraded, Disabling, Disabled or Terminating.'),
  message: z.string().optional().describe('What is happening, and what to do about it.'),
  currentStepIndex: z.int32().describe('The step, from 1. A copy for printing.'),
  currentStepState: z.string().describe("The step's state. A copy for printing."),
  conditions: z.array(condition).optional().describe('What tools such as kubectl wait and Flux read.'),
  canaryStatus: canaryStatus.optional().describe("The release, as Kruise Rollouts' clients read it."),
  blueGreenStatus: blueGreenStatus.optional().describe('The same, for the blue-green strategy.'),
  policies: z.array(z.string()).optional().describe('The RolloutPolicies in force.'),
  canaryWeight: z.int32().optional().describe("The canary's percentage, read back from the route."),
  waitingFor: waitingFor.meta(OURS_ALONE).optional().describe('What the controller is waiting for.'),
  progress: progress.meta(OURS_ALONE).optional().describe('What the progress deadline is measured from.'),
  graceExpectations: z
    .array(graceEntry)
    .optional()
    .describe('The last change to each object, and whether the proxy has had time to apply it.'),
  analysis: analysisStatusSchema.optional().describe('The checks of the running release, or of the last.'),
  dryRuns: dryRunsSchema.optional().describe("What the running release's dry-run checks would have done so far."),
  checkRun: checkRunSchema.optional().describe('The answer to "sluice check", for as long as it is asked for.'),
  hooks: z.array(hookStatusSchema).optional().describe('The latest call of each hook.'),
  actors: actorsSchema.optional().describe('Who has steered the running release, oldest first.'),
  requestedBy: attributionSchema
    .optional()
    .describe('Who has just approved or jumped by writing status. Set by admission.'),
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
