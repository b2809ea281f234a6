import { cutAt } from '../objects/text.js';
import { destinationOf } from './destination.js';
import type { FieldError } from './field-error.js';
import { metadataVariable, type Hook, type Receiver } from './hooks.js';
import { requirementPath } from './policy.js';
import { isFromPolicy, strategyOf, strategyPath, type Rollout } from './rollout.js';
import { hasCanaryService } from './validate-services.js';

const MAX_METADATA = 20;
const MAX_REQUEST_SECONDS = 300;

interface Listed<T> {
  receiver: T;
  at: string;
  /** Those before it in its list. */
  earlier: Receiver[];
}

function listed<T extends Receiver>(receivers: T[] = [], at: string): Listed<T>[] {
  return receivers.map((receiver, index) => ({ receiver, at: `${at}[${index}]`, earlier: receivers.slice(0, index) }));
}

function hooksIn(rollout: Rollout): Listed<Hook>[] {
  const required = (rollout.inForce?.hooks ?? []).map((each) => ({
    receiver: each.item,
    at: requirementPath(each, 'hooks'),
    earlier: [],
  }));
  return [...listed(strategyOf(rollout).hooks, `${strategyPath(rollout)}.hooks`), ...required];
}

function receiversOf(rollout: Rollout): Listed<Receiver>[] {
  return [...hooksIn(rollout), ...listed(strategyOf(rollout).notifications, `${strategyPath(rollout)}.notifications`)];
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
  for (const { receiver: hook, at } of hooksIn(rollout)) {
    for (const [field, cause] of Object.entries(causesIn(hook, rollout)))
      if (cause) yield { field: `${at}.${field}`, cause };
    yield* metadataErrors(hook, `${at}.metadata`);
  }
}

/** For admission. Each request is checked again when it is sent. */
export function* destinationErrors(rollout: Rollout, allowedHosts: readonly string[] | 'any'): Generator<FieldError> {
  for (const { receiver, at } of receiversOf(rollout)) {
    if (receiver.url === undefined) continue;
    const hosts = isFromPolicy(rollout, receiver) ? 'any' : allowedHosts;
    const destination = destinationOf(receiver.url, rollout.metadata.namespace ?? '', hosts);
    if (destination.kind === 'refused') yield { field: `${at}.url`, cause: destination.cause };
  }
}
