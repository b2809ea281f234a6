import { destinationOf } from './destination.js';
import type { FieldError } from './field-error.js';
import type { Receiver } from './hooks.js';
import { strategyOf, strategyPath, type Rollout } from './rollout.js';

function* receiversOf(rollout: Rollout): Generator<{ receiver: Receiver; at: string; earlier: Receiver[] }> {
  const { hooks = [], notifications = [] } = strategyOf(rollout);
  for (const [list, receivers] of Object.entries<Receiver[]>({ hooks, notifications })) {
    for (const [index, receiver] of receivers.entries())
      yield { receiver, at: `${strategyPath(rollout)}.${list}[${index}]`, earlier: receivers.slice(0, index) };
  }
}

export function* hookErrors(rollout: Rollout): Generator<FieldError> {
  for (const { receiver, at, earlier } of receiversOf(rollout)) {
    if (earlier.some(({ name }) => name === receiver.name)) yield { field: `${at}.name`, cause: 'appears twice' };
    if (receiver.url === undefined && !receiver.secretName)
      yield { field: `${at}.url`, cause: 'is required, unless secretName names a Secret with a "url"' };
  }
  for (const [index, { when, deadlineSeconds }] of (strategyOf(rollout).hooks ?? []).entries()) {
    if (when === 'Cleanup' || deadlineSeconds === undefined) continue;
    const field = `${strategyPath(rollout)}.hooks[${index}].deadlineSeconds`;
    yield { field, cause: 'applies only to Cleanup; other hooks fall under progressDeadlineSeconds' };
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
