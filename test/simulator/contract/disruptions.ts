import { expect } from 'chai';
import { DAEMON_SETS } from '../../../src/core/api/workload-kinds.js';
import { DEPLOYMENTS, POD_DISRUPTION_BUDGETS, PODS } from '../../../src/core/objects/kinds.js';
import { tagOf } from '../../../src/sandbox/pod-server.js';
import { sample } from '../../support/sample.js';
import { conditionOf } from '../../../src/simulator/native/conditions.js';
import { disruptionBudget } from '../../support/sandbox/manifests.js';

async function status(ns, name) {
  const { expectedPods, desiredHealthy, currentHealthy, disruptionsAllowed } =
    (await ns.get(POD_DISRUPTION_BUDGETS, name)).status ?? {};
  return [expectedPods, desiredHealthy, currentHealthy, disruptionsAllowed];
}

/** `expected` is the budget's expected, desired and healthy pods, and the disruptions that it allows. */
async function budget(ns, spec, expected, name = 'web') {
  await ns.create(POD_DISRUPTION_BUDGETS, disruptionBudget(spec), { name });
  await ns.becomes(() => status(ns, name), expected);
}

const podOf = async (ns, tag) =>
  (await ns.list(PODS)).find((pod) => tagOf(pod) === tag && !pod.metadata.deletionTimestamp);

export function disruptionContract(it) {
  it("rounds a budget's percentages up, and evicts no pod that is under two budgets", async (ns) => {
    await ns.deployment({ replicas: 3 });
    await budget(ns, { minAvailable: '50%' }, [3, 2, 3, 1]);
    await budget(ns, { maxUnavailable: '50%' }, [3, 1, 3, 2], 'second');
    expect(await ns.cluster.evict((await podOf(ns, 'v1')).metadata)).to.equal(false);
  });

  it('evicts as many pods as the budget allows, and no more', async (ns) => {
    await ns.deployment({ replicas: 3 });
    await budget(ns, { minAvailable: 2 }, [3, 2, 3, 1]);
    await ns.cluster.refusePods();
    const [first, second] = await ns.list(PODS);
    expect([await ns.cluster.evict(first.metadata), await ns.cluster.evict(second.metadata)]).to.deep.equal([
      true,
      false,
    ]);
    await ns.becomes(() => status(ns), [2, 2, 2, 0]);
    expect(conditionOf(await ns.get(POD_DISRUPTION_BUDGETS), 'DisruptionAllowed')).to.include({
      status: 'False',
      reason: 'InsufficientPods',
    });
  });

  it('counts both sides of a Deployment as healthy, and its replicas once, so one side can lose every pod', async (ns) => {
    await ns.twoSides(2);
    await budget(ns, { maxUnavailable: 1 }, [2, 1, 4, 3]);
    for (const pod of (await ns.list(PODS)).filter((pod) => tagOf(pod) === 'v1'))
      expect(await ns.cluster.evict(pod.metadata)).to.equal(true);
  });

  it('adds up the replicas of two Deployments', async (ns) => {
    await ns.deployment();
    await ns.create(DEPLOYMENTS, sample({ replicas: 1 }).deployment, { name: 'second' });
    await budget(ns, { maxUnavailable: 1 }, [3, 2, 3, 1]);
  });

  it("allows no disruption if maxUnavailable is to count a DaemonSet's pods", async (ns) => {
    await ns.workload(DAEMON_SETS);
    await ns.create(POD_DISRUPTION_BUDGETS, disruptionBudget({ maxUnavailable: 1 }));
    await ns.becomes(
      async () => conditionOf(await ns.get(POD_DISRUPTION_BUDGETS), 'DisruptionAllowed')?.reason,
      'SyncFailed',
    );
    expect((await ns.get(POD_DISRUPTION_BUDGETS)).status.disruptionsAllowed).to.equal(0);
  });

  for (const [what, tag, spec, evicted] of [
    ['an unready pod while the budget is met', 'slow', { minAvailable: 2 }, true],
    ['an unready pod while the budget is not met', 'slow', { minAvailable: 3 }, false],
    ['an unready pod under AlwaysAllow', 'slow', { minAvailable: 3, unhealthyPodEvictionPolicy: 'AlwaysAllow' }, true],
    ['a pending pod while the budget is not met', 'missing', { minAvailable: 3 }, true],
  ]) {
    it(`${evicted ? 'evicts' : 'does not evict'} ${what}`, async (ns) => {
      await ns.deployment();
      await ns.deploy(DEPLOYMENTS, tag);
      await ns.becomes(async () => (await podOf(ns, tag))?.status?.phase, tag === 'slow' ? 'Running' : 'Pending');
      await budget(ns, spec, [3, spec.minAvailable, 2, 0]);
      expect(await ns.cluster.evict((await podOf(ns, tag)).metadata)).to.equal(evicted);
    });
  }

  it("drains nodes within the budget, and leaves a DaemonSet's pods", async (ns) => {
    const nodes = await ns.cluster.nodes();
    await ns.deployment({ replicas: 4 }, nodes.placement);
    const { deployment: agent } = sample({ style: 'daemonSet' });
    agent.spec.selector.matchLabels = agent.spec.template.metadata.labels = { app: 'agent' };
    Object.assign(agent.spec.template.spec, nodes.placement);
    await ns.create(DAEMON_SETS, agent, { name: 'agent' });
    await ns.becomes(async () => (await ns.readyPods()).length, 8);
    await budget(ns, { maxUnavailable: 1 }, [4, 3, 4, 1]);

    const drained = nodes.names.slice(0, 2);
    const onDrained = async () => (await ns.list(PODS)).filter(({ spec }) => drained.includes(spec.nodeName));
    const agents = (await onDrained()).filter(({ metadata }) => metadata.labels.app === 'agent');
    const drains = Promise.all(drained.map((node) => nodes.drain(node)));
    let fewest = 8;
    const emptied = ns.until('the drains', async () => {
      const ready = (await ns.readyPods()).length;
      fewest = Math.min(fewest, ready);
      return ready === 8 && (await onDrained()).length === 2;
    });
    await Promise.all([drains, emptied]);
    expect(fewest, 'the fewest ready pods').to.be.at.least(7);
    expect(await onDrained()).to.deep.equal(agents);
  });
}
