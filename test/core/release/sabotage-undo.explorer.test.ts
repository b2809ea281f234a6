import { SERVICES } from '../../../src/core/objects/kinds.js';
import { adding, catches, distorting } from '../../support/explorer/sabotage.js';

const EXITS = {
  'a promotion': (run) => run.approve(),
  'a rollback': (run) => run.deploy('v1'),
  'an abort': (run) => run.abort(),
  disabling: (run) => run.disable(),
  'a deletion': (run) => run.delete('rollout'),
};

/** The scripts expect nothing themselves, so whatever fails is the oracle's find. */
const leavingBy = (exit, meanwhile) => async (run) => {
  await run.reachPause('v2', 1);
  await meanwhile?.(run);
  await EXITS[exit](run);
};
const promotion = leavingBy('a promotion');

const marking = (kind, field, key) =>
  distorting(kind, ({ metadata }) => (metadata[field] = { ...metadata[field], [key]: 'left' }));
const afterCanaryServiceGoes = (write) =>
  adding(({ verb, type }) => verb === 'delete' && type.kind === 'Service' && write);
const inShop = (name) => ({ namespace: 'shop', name });

describe('the oracle for promise 4 catches a controller that', () => {
  for (const exit of Object.keys(EXITS)) {
    const wrap = marking('Service', 'labels', 'sluice.dev/pinned');
    catches(
      4,
      `leaves a label on the Service after ${exit}`,
      /Service\/web has "left" at labels/,
      { wrap },
      leavingBy(exit),
    );
  }

  catches(
    4,
    'leaves a mark of the hold on a workload that is not held',
    /StatefulSet\/web has "left" at annotations.sluice.dev\/aborted/,
    {
      style: 'statefulSet',
      replicas: 4,
      replacesPods: true,
      wrap: marking('StatefulSet', 'annotations', 'sluice.dev/aborted'),
    },
    promotion,
  );

  catches(
    4,
    'leaves a label on a DestinationRule',
    /DestinationRule\/web has "left" at labels/,
    { provider: 'istioSubset', wrap: marking('DestinationRule', 'labels', 'canary') },
    promotion,
  );

  const isOriginal = ({ metadata }) => metadata.name === 'web';
  catches(
    4,
    'changes a field that the hold does not need, and keeps it after an abort',
    /Deployment\/web has 0 at spec.revisionHistoryLimit/,
    { wrap: distorting('Deployment', (object) => isOriginal(object) && (object.spec.revisionHistoryLimit = 0)) },
    leavingBy('an abort'),
  );

  catches(
    4,
    'undoes a label that the user added in mid-release',
    /HTTPRoute\/web has nothing at labels.team, where the user's own edits give "shop"/,
    { wrap: distorting('HTTPRoute', ({ metadata }) => delete metadata.labels?.team) },
    leavingBy('a rollback', (run) => run.edit('route', ({ metadata }) => (metadata.labels = { team: 'shop' }))),
  );

  catches(
    4,
    'leaves an Ingress of the user with an owner',
    /Ingress\/web has .* at ownerReferences/,
    {
      provider: 'nginx',
      wrap: adding(({ verb, type }, cluster) => {
        if (verb !== 'delete' || type.kind !== 'Ingress') return undefined;
        const { apiVersion, kind, metadata } = cluster.get(SERVICES, inShop('web'));
        const ownerReferences = [{ apiVersion, kind, name: 'web', uid: metadata.uid }];
        return {
          verb: 'patch',
          type,
          name: inShop('web'),
          patch: { type: 'merge', body: { metadata: { ownerReferences } } },
        };
      }),
    },
    promotion,
  );

  const finalizers = ['rollouts.kruise.io/rollout'];
  catches(
    4,
    'leaves its finalizer on the route',
    /HTTPRoute\/web has .* at finalizers/,
    { wrap: distorting('HTTPRoute', ({ metadata }) => (metadata.finalizers = finalizers)) },
    promotion,
  );

  const copy = { apiVersion: 'v1', kind: 'Service', metadata: inShop('web-preview'), spec: { ports: [{ port: 80 }] } };
  catches(
    4,
    'leaves an object that does not bear its label',
    /Service\/web-preview is left behind/,
    { wrap: afterCanaryServiceGoes({ verb: 'create', type: SERVICES, name: copy.metadata, object: copy }) },
    promotion,
  );

  catches(
    4,
    "deletes another object of the user's",
    /Service\/web-preview is missing/,
    {
      edit: (manifests) => (manifests.preview = copy),
      wrap: afterCanaryServiceGoes({ verb: 'delete', type: SERVICES, name: copy.metadata }),
    },
    promotion,
  );

  let litters = true;
  catches(
    4,
    'leaves a label after one exit, and takes it off in the next',
    /Service\/web has "left" at labels/,
    {
      wrap: distorting('Service', ({ metadata }) => litters && (metadata.labels = { ...metadata.labels, pin: 'left' })),
    },
    async (run) => {
      await promotion(run);
      await run.until('the end', ({ phase }) => phase === 'Healthy');
      litters = false;
      await run.reachPause('v3', 1);
      run.approve();
    },
  );
});
