import * as z from 'zod';
import { dryRunsSchema, time } from './analysis.js';

export const MAX_ACTORS = 20;
/** Of a user's name, and of a change cause. */
export const MAX_QUOTED_LENGTH = 256;
export const MAX_REASON_LENGTH = 1024;

const user = z.string().describe('The name under which the API server authenticated the request.');
const at = time.describe('When the request was made.');

/** What admission notes about a request, for the controller to read when it acts on that request. */
export const attributionSchema = z.object({ value: z.string().describe('What was asked for.'), user, at });

const actor = z.object({
  action: z
    .enum(['Approved', 'Promoted', 'Aborted', 'Bypassed', 'Overridden'])
    .describe('A jump forward counts as Approved.'),
  user,
  step: z.int32().optional().describe('The step that the release was at.'),
  at,
});

export const actorsSchema = z.array(actor);

export const imagesSchema = z.array(z.string()).optional().describe("The images of the template's containers.");

export const changeCauseSchema = z
  .string()
  .optional()
  .describe(
    `The workload's kubernetes.io/change-cause when the release began, cut at ${MAX_QUOTED_LENGTH} characters.`,
  );

export const overriddenSchema = z
  .boolean()
  .optional()
  .describe("Whether an approver has let it through its policies' windows and freezes.");

export const abortedWithSchema = z
  .string()
  .optional()
  .describe('The member of its group whose abort or revert has aborted it.');

export const historyEntrySchema = z.object({
  revision: z.string().describe("Sluice's hash of the pod template."),
  images: imagesSchema,
  changeCause: changeCauseSchema,
  replaces: z.string().optional().describe('The revision that was stable before.'),
  outcome: z.string().describe('Promoted, RolledBack, Aborted, Superseded, HandedBack, Abandoned or Unheld.'),
  reason: z.string().optional().describe('Why the release ended, in a sentence.'),
  step: z.int32().optional().describe('The step that was reached. Unset if none began.'),
  actors: actorsSchema.optional().describe(`Who steered the release, oldest first; the last ${MAX_ACTORS}.`),
  overridden: overriddenSchema,
  abortedWith: abortedWithSchema,
  dryRuns: dryRunsSchema.optional().describe('The dry-run checks that would have failed it or held it.'),
  startedAt: time.describe('When the release began.'),
  endedAt: time.describe('When it ended.'),
});

export type Attribution = z.output<typeof attributionSchema>;
export type Actor = z.output<typeof actor>;
export type HistoryEntry = z.output<typeof historyEntrySchema>;
