import { expect } from 'chai';
import { omit } from '../../../src/core/objects/json.js';
import { DEPLOYMENTS, HORIZONTAL_POD_AUTOSCALERS, PODS } from '../../../src/core/objects/kinds.js';
import { tagOf } from '../../../src/sandbox/pod-server.js';
import { autoscaler } from '../../support/sandbox/manifests.js';

const replicas = async (ns) => (await ns.get(DEPLOYMENTS)).spec.replicas;
const reasons = async (ns) =>
  Object.fromEntries(
    ((await ns.get(HORIZONTAL_POD_AUTOSCALERS)).status?.conditions ?? []).map(({ type, reason }) => [type, reason]),
  );
const STEADY = {
  AbleToScale: 'ReadyForNewScale',
  ScalingActive: 'ValidMetricFound',
  ScalingLimited: 'DesiredWithinRange',
};

function autoscale(ns, usage, options) {
  ns.cluster.setUsage(usage);
  return ns.create(HORIZONTAL_POD_AUTOSCALERS, autoscaler(options));
}

/** Each size that the Deployment has from now until it has `last`. */
async function sizesUntil(ns, last) {
  const sizes = new Set();
  await ns.until(`${last} replicas`, async () => sizes.add(await replicas(ns)).has(last));
  return [...sizes];
}

/** Two ready pods of v1, and two of `tag`, which the caller keeps from being measured. */
async function halfUpdated(ns, tag) {
  await ns.deployment({ strategy: { rollingUpdate: { maxSurge: 2, maxUnavailable: 0 } } });
  await ns.deploy(DEPLOYMENTS, tag);
  await ns.until(
    'four pods on nodes',
    async () =>
      (await ns.list(PODS)).filter(({ status }) => status?.containerStatuses || status?.phase === 'Running').length ===
      4,
  );
}

/** Waits for the autoscaler's first change, and gives the new size. */
async function firstChange(ns) {
  await ns.until('the autoscaler to act', async () => (await replicas(ns)) !== 2);
  return replicas(ns);
}

export function autoscalerContract(it) {
  it('keeps the size within the tolerance, and reports what it measured', async (ns) => {
    await ns.deployment();
    await autoscale(ns, () => 54, { resource: 'cpu', target: 50 });
    await ns.becomes(() => reasons(ns), STEADY);
    const { status } = await ns.get(HORIZONTAL_POD_AUTOSCALERS);
    const current = { averageUtilization: 54, averageValue: '54m' };
    expect(omit(status, 'conditions')).to.deep.equal({
      currentReplicas: 2,
      desiredReplicas: 2,
      currentMetrics: [{ type: 'Resource', resource: { name: 'cpu', current } }],
    });
    ns.cluster.setUsage(() => 56);
    expect(await firstChange(ns)).to.equal(3);
  });

  it('grows to at most four or twice its size in one round, and stops at its maximum', async (ns) => {
    await ns.deployment({ replicas: 1 });
    await autoscale(ns, () => 2000);
    expect(await sizesUntil(ns, 10)).to.deep.equal([1, 4, 8, 10]);
    await ns.becomes(() => reasons(ns), { ...STEADY, ScalingLimited: 'TooManyReplicas' });
    expect((await ns.get(HORIZONTAL_POD_AUTOSCALERS)).status.lastScaleTime).to.be.a('string');
  });

  it('with a behavior, adds up to four pods in one round', async (ns) => {
    await ns.deployment();
    await autoscale(ns, () => 2000, { behavior: { scaleDown: { stabilizationWindowSeconds: 0 } } });
    expect(await firstChange(ns)).to.equal(6);
  });

  it('shrinks only after its window, and to no less than its minimum', async (ns) => {
    await ns.deployment({ replicas: 4 });
    await autoscale(ns, () => 10, { min: 2 });
    await ns.becomes(() => reasons(ns), { ...STEADY, AbleToScale: 'ScaleDownStabilized' });
    expect(await sizesUntil(ns, 2)).to.deep.equal([4, 2]);
    await ns.becomes(() => reasons(ns), { ...STEADY, ScalingLimited: 'TooFewReplicas' });
  });

  it('leaves a workload at 0 alone, and raises one that is below its minimum', async (ns) => {
    await ns.deployment();
    await ns.cluster.scale(DEPLOYMENTS, ns.at('web'), 0);
    await autoscale(ns, () => 100, { min: 3 });
    await ns.becomes(() => reasons(ns), { AbleToScale: 'SucceededGetScale', ScalingActive: 'ScalingDisabled' });
    await ns.cluster.scale(DEPLOYMENTS, ns.at('web'), 1);
    await ns.becomes(() => replicas(ns), 3);
  });

  it('does nothing without metrics, and then follows an average value', async (ns) => {
    await ns.deployment();
    await autoscale(ns, () => undefined, { target: '40Mi' });
    await ns.becomes(() => reasons(ns), { AbleToScale: 'SucceededGetScale', ScalingActive: 'FailedGetResourceMetric' });
    ns.cluster.setUsage(() => 50);
    expect(await firstChange(ns)).to.equal(3);
  });

  // Two pods at 190% alone would ask for four. Counted with two idle ones, they are within the tolerance.
  for (const [what, tag, resource, usage] of [
    ['pending', 'missing', 'memory', 190],
    ['running with no metrics', 'slow', 'memory', undefined],
    ['unready, for CPU', 'slow', 'cpu', 190],
  ]) {
    it(`before it grows, counts as idle the pods that are ${what}`, async (ns) => {
      await halfUpdated(ns, tag);
      await autoscale(ns, (pod) => (tagOf(pod) === 'v1' ? 190 : usage), { resource });
      await ns.becomes(() => reasons(ns), STEADY);
      expect((await ns.get(HORIZONTAL_POD_AUTOSCALERS)).status)
        .to.include({ desiredReplicas: 2 })
        .and.not.have.property('lastScaleTime');
    });
  }

  it('counts the memory of a pod that runs but is not ready', async (ns) => {
    await halfUpdated(ns, 'slow');
    await autoscale(ns, () => 70);
    expect(await firstChange(ns)).to.equal(3);
  });

  it('before it shrinks, counts as busy the pods that have no metrics', async (ns) => {
    await ns.deployment({ replicas: 4 });
    const [{ metadata }] = await ns.list(PODS);
    await autoscale(ns, (pod) => (pod.metadata.uid === metadata.uid ? undefined : 10), { target: 50 });
    await ns.until('the autoscaler to act', async () => (await replicas(ns)) !== 4);
    expect(await replicas(ns)).to.equal(3);
  });

  it('runs away to its maximum, below its target, when two sides follow the replicas', async (ns) => {
    await ns.twoSides(4);
    await autoscale(ns, () => 80, { min: 4, max: 12 });
    expect((await sizesUntil(ns, 12)).slice(0, 2)).to.deep.equal([4, 7]);
    await ns.becomes(() => ns.sizes(), { 'web:v1': 12, 'web:v2': 12 });
  });
}
