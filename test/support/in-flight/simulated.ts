import { VirtualClock } from '../../../src/simulator/clock.js';
import { updateRevision } from '../../../src/simulator/native/revisions.js';
import { Store } from '../../../src/simulator/store.js';
import { substitute } from './recordings.js';

/** The simulator finds a template's ControllerRevision by a hash of its own, so that hash replaces Kubernetes'. */
function withSimulatedHashes(objects) {
  const revisions = objects.filter(({ kind }) => kind === 'ControllerRevision');
  const hashes = revisions.map(({ metadata, data }) => {
    const template = { ...data.spec.template };
    delete template.$patch;
    const { hash } = updateRevision(new Store(new VirtualClock()), { metadata, spec: { template } });
    return [metadata.name.split('-').at(-1), hash];
  });
  const renamed = substitute(objects, hashes);
  for (const { metadata } of renamed.filter(({ kind }) => kind === 'ControllerRevision'))
    metadata.labels['controller-revision-hash'] = metadata.name.split('-').at(-1);
  return renamed;
}

/** Kubernetes stamps a deleted pod with its deadline, and the simulator with the time of the request. */
function withSimulatedDeletion(object) {
  const { deletionTimestamp, deletionGracePeriodSeconds } = object.metadata;
  if (!deletionGracePeriodSeconds) return object;
  const requested = new Date(Date.parse(deletionTimestamp) - 1000 * deletionGracePeriodSeconds).toISOString();
  return { ...object, metadata: { ...object.metadata, deletionTimestamp: requested } };
}

/** Gives an empty simulator the snapshot's time and objects. */
export function loadSnapshot({ clock, store }, { at, objects }) {
  clock.elapsed = clock.elapsedAt(at);
  store.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: objects[0].metadata.namespace } });
  const recorded = withSimulatedHashes(objects).map(withSimulatedDeletion);
  // Creating an object gives it a UID and drops its status, so each is then replaced whole.
  const created = recorded.map(
    ({ metadata: { name, namespace }, ...object }) =>
      store.create({ ...object, metadata: { name, namespace } }).metadata,
  );
  const uids = recorded.map(({ metadata }, index) => [metadata.uid, created[index].uid]);
  for (const [index, object] of substitute(recorded, uids).entries())
    store.replace({ ...object, metadata: { ...object.metadata, resourceVersion: created[index].resourceVersion } });
}
