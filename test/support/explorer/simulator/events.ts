import { digest } from '../../../../src/core/objects/json.js';
import { EVENTS } from '../../../../src/core/objects/kinds.js';
import { controllerOf } from '../../../../src/core/objects/metadata.js';

function describeFailure({ kind, name }, pod, error) {
  if (kind === 'StatefulSet') return `create Pod ${pod.metadata.name} in StatefulSet ${name} failed error: ${error}`;
  return kind === 'CloneSet' ? `failed to create pod: ${error}` : `Error creating: ${error}`;
}

/** The Event of a controller whose pod was refused. There is one for each `cause`, where a real one would count up. */
export function recordFailedCreate(store, pod, cause, error) {
  const owner = controllerOf(pod);
  if (!owner) return;
  const { apiVersion, kind, name, uid } = owner;
  const { namespace } = pod.metadata;
  const metadata = { namespace, name: `${name}.${digest([uid, cause], 16)}` };
  if (store.get(EVENTS, metadata)) return;
  const now = store.clock.timestamp();
  store.create({
    apiVersion: EVENTS.apiVersion,
    kind: EVENTS.kind,
    metadata,
    involvedObject: { apiVersion, kind, namespace, name, uid },
    type: 'Warning',
    reason: 'FailedCreate',
    message: describeFailure(owner, pod, error),
    source: { component: `${kind.toLowerCase()}-controller` },
    count: 1,
    firstTimestamp: now,
    lastTimestamp: now,
  });
}
