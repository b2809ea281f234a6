import { cutAt } from '../objects/text.js';
import { destinationOf } from './destination.js';
import type { FieldError } from './field-error.js';
import { metadataVariable, type Hook, type Receiver } from './hooks.js';
import { strategyOf, strategyPath, type Rollout } from './rollout.js';
import { hasCanaryService } from './validate-services.js';

const MAX_METADATA = 20;
const MAX_REQUEST_SECONDS = 300;

function* receiversOf(rollout: Rollout): Generator<{ receiver: Receiver; at: string; earlier: Receiver[] }> {
  const { hooks = [], notifications = [] } = strategyOf(rollout);
  for (const [list, receivers] of Object.entries<Receiver[]>({ hooks, notifications })) {
    for (const [index, receiver] of receivers.entries())
      yield { receiver, at: `${strategyPath(rollout)}.${list}[${index}]`, earlier: receivers.slice(0, index) };
  }
}

function* metadataErrors({ metadata = {}, job }: Hook, at: string): Generator<FieldError> {
  const entries = Object.entries(metadata);
  if (entries.length > MAX_METADATA) {
    yield { field: at, cause: `may have at most ${MAX_METADATA} keys` };
    return;
  }
  const variables = entries.map(([key]) => metadataVariable(key));
  for (const [index, [key, value]] of entries.entries()) {
    const field = `${at}[${JSON.stringify(cutAt(70, key))}]`;
    if (!/^[a-z\d][\w.-]{0,62}$/i.test(key))
      yield { field, cause: 'must be up to 63 letters, digits and inner "_", "-" and "."' };
    else if (job && variables.indexOf(metadataVariable(key)) < index)
      yield { field, cause: `would be the variable ${metadataVariable(key)}, as an earlier key is` };
    else if (job && value.includes('\0')) yield { field, cause: 'has a NUL, which no environment variable can hold' };
  }
}

/** By field, what is wrong with it, if anything is. */
function causesIn(hook: Hook, rollout: Rollout): Partial<Record<keyof Hook, string | false>> {
  const { when, job, url, secretName, format, failureLimit, deadlineSeconds, timeoutSeconds = 0 } = hook;
  const besideJob = (value: unknown): string | false =>
    Boolean(job) && value !== undefined && 'may not be set beside job';
  return {
    url: besideJob(url),
    secretName: besideJob(secretName),
    format: besideJob(format),
    when:
      when === 'BeforeTraffic' &&
      !hasCanaryService(rollout) &&
      'BeforeTraffic needs a canary Service, and no step routes traffic to one',
    timeoutSeconds:
      !job && timeoutSeconds > MAX_REQUEST_SECONDS && `may be at most ${MAX_REQUEST_SECONDS} for a request`,
    failureLimit:
      when === 'Cleanup' && failureLimit !== undefined && 'does not apply to Cleanup, which has no release to abort',
    deadlineSeconds:
      when !== 'Cleanup' &&
      deadlineSeconds !== undefined &&
      'applies only to Cleanup; other hooks fall under progressDeadlineSeconds',
  };
}

export function* hookErrors(rollout: Rollout): Generator<FieldError> {
  for (const { receiver, at, earlier } of receiversOf(rollout)) {
    if (earlier.some(({ name }) => name === receiver.name)) yield { field: `${at}.name`, cause: 'appears twice' };
    if (receiver.url === undefined && !receiver.secretName && !('job' in receiver))
      yield {
        field: `${at}.url`,
        cause: 'is required, unless secretName names a Secret with a "url", or a hook has a job',
      };
  }
  for (const [index, hook] of (strategyOf(rollout).hooks ?? []).entries()) {
    const at = `${strategyPath(rollout)}.hooks[${index}]`;
    for (const [field, cause] of Object.entries(causesIn(hook, rollout)))
      if (cause) yield { field: `${at}.${field}`, cause };
    yield* metadataErrors(hook, `${at}.metadata`);
  }
}

/** For admission. Each request is checked again when it is sent. */
export function* destinationErrors(rollout: Rollout, allowedHosts: readonly string[]): Generator<FieldError> {
  for (const { receiver, at } of receiversOf(rollout)) {
    if (receiver.url === undefined) continue;
    const destination = destinationOf(receiver.url, rollout.metadata.namespace ?? '', allowedHosts);
    if (destination.kind === 'refused') yield { field: `${at}.url`, cause: destination.cause };
  }
}
