import { expect } from 'chai';
import { PODS } from '../../src/core/objects/kinds.js';
import { isReady } from '../../src/core/objects/pods.js';
import { loopbackOf } from '../../src/sandbox/pod-network.js';
import { until } from '../../src/sandbox/until.js';
import { condition } from '../support/app.js';
import { autoscaler, disruptionBudget } from '../support/sandbox/manifests.js';
import { useSharedCluster } from '../support/scenarios.js';

describe('what acts on an application at rest, in a cluster that it shares', function () {
  const { scenario } = useSharedCluster(this);
  const untilReady = (app, count) =>
    app.untilObjects(`${count} pods`, PODS, (all) => all.filter(isReady).length === count);

  scenario(
    'a drain moves its pods among its own nodes, and loses no request',
    { ownNodes: 2, replicas: 2 },
    async (app) => {
      await app.apply([disruptionBudget({ maxUnavailable: 1 })]);
      app.load();
      await app.nodes.drain(app.nodes.names[0]);
      expect((await app.list(PODS)).map(({ spec }) => spec.nodeName)).to.deep.equal(Array(2).fill(app.nodes.names[1]));
      await app.expectNothingLost();
    },
  );

  scenario(
    'an autoscaler follows the usage up and down',
    { requests: true, replicas: 2, proxied: false },
    async (app) => {
      await app.apply([autoscaler({ max: 3 })]);
      app.setUsage(() => 200);
      await untilReady(app, 3);
      app.setUsage(() => 10);
      await untilReady(app, 1);
    },
  );

  scenario(
    'a failed pod stops answering, and a quota refuses its replacement',
    { replicas: 2, proxied: false },
    async (app) => {
      await app.limitPods(1);
      const [failed, evicted] = await app.list(PODS);
      const answers = () =>
        fetch(`http://${loopbackOf(failed.status.podIP)}:8080`).then(
          ({ ok }) => ok,
          () => false,
        );
      expect(await answers()).to.equal(true);
      await app.failPod(failed);
      await until('the pod to stop', async () => !(await answers()));
      await until('the refusal', async () => condition((await app.get('deployment')).status, 'ReplicaFailure'));
      await app.scale(1);
      expect(await app.evict(evicted)).to.equal(true);
    },
  );
});
