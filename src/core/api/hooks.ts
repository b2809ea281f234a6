import * as z from 'zod';
import { shortName, time } from './analysis.js';

/** A Secret is used for a hook or a notification only if it has this label, set to "true". */
export const HOOK_SECRET = 'sluice.dev/hook-secret';

/** A hook runs Jobs from a CronJob only if that has this label, set to "true". */
export const HOOK_JOB = 'sluice.dev/hook-job';
/** The label of such a Job, with the hook's name. */
export const HOOK = 'sluice.dev/hook';

const DNS_SUBDOMAIN = /^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$/;
const objectName = z.string().max(253).regex(DNS_SUBDOMAIN);

const receiver = z.object({
  name: shortName.describe('Unique in its list.'),
  url: z.string().max(2048).optional().describe('Of a Service in this namespace, or of an allowed host.'),
  secretName: objectName
    .optional()
    .describe(`A Secret labelled ${HOOK_SECRET}=true, with a bearer "token", a "url", or both.`),
});

const hook = receiver.extend({
  when: z
    .enum(['BeforeRelease', 'BeforeStep', 'BeforeTraffic', 'DuringStep', 'AfterStep', 'BeforePromotion', 'Cleanup'])
    .describe('The point of a release at which it is called.'),
  job: z
    .object({ cronJobName: objectName.describe(`A CronJob labelled ${HOOK_JOB}=true.`) })
    .optional()
    .describe('In place of url: each attempt runs one Job, whose result is the answer.'),
  failureLimit: z.int32().min(0).optional().describe('Failed attempts that a release tolerates. One more aborts it.'),
  metadata: z.record(z.string(), z.string().max(4096)).optional().describe('Passed on in the payload.'),
  format: z.enum(['JSON', 'Flagger']).optional().describe('Of the payload. Default JSON.'),
  timeoutSeconds: z
    .int32()
    .min(1)
    .max(86_400)
    .optional()
    .describe('For one attempt. For a request: default 10, at most 300.'),
  deadlineSeconds: z.int32().min(1).optional().describe('When a Cleanup hook is given up. Default 300.'),
});

const milestone = z.enum(['Started', 'AwaitingApproval', 'Promoted', 'Aborted', 'Stalled', 'Bypassed']);

const notification = receiver.extend({
  format: z.enum(['JSON', 'Slack', 'Teams']).optional().describe('Default JSON.'),
  events: z.array(milestone).min(1).max(milestone.options.length).optional().describe('Default: all.'),
});

export const hooksSchema = z.array(hook).max(20);
export const notificationsSchema = z.array(notification).max(5);

export const hookStatusSchema = z.object({
  name: z.string().describe("The hook's name."),
  key: z.string().describe('The idempotency key of its latest call.'),
  state: z.enum(['Calling', 'Succeeded', 'Failed', 'Abandoned']).describe('How that call stands.'),
  since: time.describe('When it was first tried.'),
  failures: z.int32().describe('Attempts that have failed.'),
  unsent: z.int32().optional().describe('Those of them that failed before a request was sent, and do not count.'),
  error: z.string().optional().describe('Why the last one failed.'),
  retryAt: time.optional().describe('When the next one is due.'),
  release: z.string().optional().describe('The id of the position that the call is about.'),
  step: z.int32().optional().describe('The step that it is about.'),
  round: z.int32().optional().describe('Which call of a DuringStep hook this is in the release, from 1.'),
  earlierFailures: z.int32().optional().describe("Failed attempts of the hook's earlier calls in the release."),
  job: z
    .object({
      name: z.string().describe('Its name, which is stored before it is created.'),
      since: time.optional().describe('When it was first seen.'),
      uid: z.string().optional().describe('Set once it has been seen.'),
      state: z.enum(['Active', 'Failed', 'Removed']).describe('A Job that has failed stays a while, for its logs.'),
    })
    .optional()
    .describe('The Job of the latest attempt.'),
  final: z.boolean().optional().describe('Whether the call ended while the Rollout was being deleted.'),
});

export type Receiver = z.output<typeof receiver>;
export type Hook = z.output<typeof hook>;
export type HookStatus = z.output<typeof hookStatusSchema>;
export type Notification = z.output<typeof notification>;
export type MilestoneName = z.output<typeof milestone>;

/** The environment variable in which a Job gets this key of a hook's metadata. */
export function metadataVariable(key: string): string {
  return `SLUICE_METADATA_${key.toUpperCase().replace(/\W/g, '_')}`;
}
