import { HOOK_JOB, type Hook } from '../../../core/api/hooks.js';
import { digest } from '../../../core/objects/json.js';
import { CRON_JOBS } from '../../../core/objects/kinds.js';
import type { Conversion } from '../conversion.js';
import { addHook, type Draft } from '../draft.js';
import type { Field } from '../field.js';
import { shortName } from '../names.js';
import { mapTexts } from '../objects.js';
import type { Metric } from './metric.js';
import { refuseUnpinned, type Sides } from './sides.js';

/** A CronJob's name may have 52 characters. */
const MAX_BASE_NAME = 46;

const CHANGES: Partial<Record<Hook['when'], string>> = {
  AfterStep: 'runs after every step, because a hook cannot be tied to one',
  DuringStep: 'runs again and again while the steps last, and none of them waits for it',
};

function jobTemplateOf(job: Field, { args }: Metric, sides: Sides): object {
  const spec = job.get('spec');
  if (!spec.get('template').isSet) spec.get('template').refuse('is required');
  const filled = mapTexts(spec.take(), (text) => {
    const expanded = args.expand(text, spec);
    if (expanded.includes('{{')) spec.refuse("uses a pod's hash, or a namespace that the files do not tell");
    refuseUnpinned(spec, expanded, sides);
    return expanded;
  });
  return { metadata: job.get('metadata').metadata(), spec: filled };
}

/** Adds a hook, and the suspended CronJob from which it makes its Jobs. */
export function addJob(conversion: Conversion, draft: Draft, metric: Metric, when: Hook['when'], sides: Sides): void {
  const { field } = metric;
  const name = shortName(field.get('name').requiredText());
  const jobTemplate = jobTemplateOf(field.get('provider', 'job'), metric, sides);
  const cronJobName = `${shortName(`${conversion.name}-${name}`, MAX_BASE_NAME)}-${digest([conversion.name, jobTemplate], 5)}`;
  const limit = field.get('failureLimit').integer(-1) ?? 0;
  const interval = field.get('interval').seconds();
  if ((field.get('count').integer() ?? 1) > 1 && when !== 'DuringStep')
    conversion.warn(field.get('count'), 'is left out: one Job that succeeds is enough');
  conversion.leaveOut(field, { initialDelay: 'the Job starts at once, so let it sleep' });
  const change = CHANGES[when];
  if (change) conversion.warn(field, change);
  if (when === 'DuringStep' && interval) draft.hookIntervalSeconds = Math.min(3600, interval);

  const known = draft.hooks.filter((hook) => hook.job?.cronJobName === cronJobName);
  const failureLimit = limit < 0 ? undefined : limit;
  const same = known.find((hook) => hook.when === when && hook.failureLimit === failureLimit);
  if (same) field.becomes(same);
  else addHook(draft, field, { name, when, job: { cronJobName }, failureLimit });
  if (known.length > 0) return;
  conversion.added.push({
    apiVersion: CRON_JOBS.apiVersion,
    kind: CRON_JOBS.kind,
    metadata: { name: cronJobName, namespace: conversion.namespace, labels: { [HOOK_JOB]: 'true' } },
    spec: { suspend: true, schedule: '@yearly', jobTemplate },
  });
}
