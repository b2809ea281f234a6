import { isDeepStrictEqual } from 'node:util';
import { ROLLOUTS } from '../../src/core/api/rollout.js';
import { ENDPOINT_SLICES, NAMESPACES, PODS, SERVICES } from '../../src/core/objects/kinds.js';
import { Informer } from '../../src/kube/informer.js';
import { until } from '../../src/sandbox/until.js';
import { serviceSample } from '../support/service-proxy/app.js';
import { repeat, report } from './figures.js';

const pausedAt =
  (step) =>
  ({ status }) =>
    status.currentStepIndex === step && status.currentStepState === 'StepPaused';

/** Resolves to the sample's name once its Service is switched, and to the selector that it had just before. */
async function switched(rig, namespace) {
  const name = { namespace, name: 'web' };
  const manifests = serviceSample();
  await rig.sandbox.apply([{ apiVersion: 'v1', kind: NAMESPACES.kind, metadata: { name: namespace } }]);
  await rig.sandbox.apply(Object.values(manifests), { namespace });
  await rig.rollouts.until(name, ({ status }) => status?.phase === 'Healthy');
  await rig.workloads.until(name, ({ status }) => status?.availableReplicas === manifests.deployment.spec.replicas);
  const { items: oldPods } = await rig.client.list(PODS, { namespace });
  await rig.deploy(name, 'v2');
  await rig.rollouts.until(name, pausedAt(1));
  const { selector } = (await rig.client.get(SERVICES, name)).spec;
  const body = { status: { blueGreenStatus: { currentStepState: 'StepReady' } } };
  await rig.client.patch(ROLLOUTS, name, { type: 'merge', subresource: 'status', body });
  await rig.rollouts.until(name, pausedAt(2));
  return { name, selector, addresses: oldPods.map(({ status }) => status.podIP).sort() };
}

/** Aborts, and resolves to the milliseconds until a watch shows the old selector, and the old pods alone as endpoints. */
async function abort(rig, { name, selector, addresses }) {
  const { namespace } = name;
  const times = {};
  const watch = (type, scope, isBack) => {
    const onChange = () => {
      if (isBack(informer.list())) times[type.kind] ??= performance.now();
    };
    const informer = new Informer(rig.client, type, { scope: { namespace, ...scope }, onChange, onError() {} });
    return informer;
  };
  const informers = [
    watch(SERVICES, {}, (all) =>
      all.some(({ metadata, spec }) => metadata.name === name.name && isDeepStrictEqual(spec.selector, selector)),
    ),
    watch(ENDPOINT_SLICES, { labelSelector: `kubernetes.io/service-name=${name.name}` }, (all) => {
      const endpoints = all.flatMap((slice) => slice.endpoints ?? []).filter(({ conditions }) => conditions.ready);
      return isDeepStrictEqual(endpoints.flatMap((endpoint) => endpoint.addresses).sort(), addresses);
    }),
  ];
  await Promise.all(informers.map((informer) => informer.start()));
  if (Object.keys(times).length > 0) throw new Error(`the Service in ${namespace} was not switched`);
  const { updatedRevision } = (await rig.client.get(ROLLOUTS, name)).status.blueGreenStatus;
  const body = { metadata: { annotations: { 'sluice.dev/abort': updatedRevision } } };
  const began = performance.now();
  await rig.client.patch(ROLLOUTS, name, { type: 'merge', body });
  times.write = performance.now();
  await until('the Service to be back', () => times.Service && times.EndpointSlice);
  for (const informer of informers) informer.stop();
  await rig.rollouts.until(name, ({ status }) => status.history?.[0]?.outcome === 'Aborted' && !status.waitingFor);
  return Object.fromEntries(Object.entries(times).map(([what, at]) => [what, at - began]));
}

/** Blue-green by Service: aborts after the switch, one at a time. Each is timed from when its annotation is sent. */
export async function switchBack(rig) {
  const apps = await Promise.all(Array.from({ length: rig.options.runs }, (_, run) => switched(rig, `switch-${run}`)));
  const runs = await repeat(apps.length, (run) => abort(rig, apps[run]));
  const column = (key) => runs.map((each) => each[key]);
  report("from an abort until the Service's selector is back", column('Service'), 'ms');
  report("  of which the annotation's own write", column('write'), 'ms');
  report('  until its EndpointSlices are back', column('EndpointSlice'), 'ms');
}
