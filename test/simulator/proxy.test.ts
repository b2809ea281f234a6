import { expect } from 'chai';
import { DEPLOYMENTS, ENDPOINT_SLICES } from '../../src/core/objects/kinds.js';
import { VirtualClock } from '../../src/simulator/clock.js';
import { ControlPlane } from '../../src/simulator/native/control-plane.js';
import { Kubelet } from '../../src/simulator/native/kubelet.js';
import { Store } from '../../src/simulator/store.js';
import { TestProxy } from '../support/explorer/simulator/proxy.js';
import { sample } from '../support/sample.js';

describe("the simulator's proxy", () => {
  it('serves from every slice of a Service, and loses the requests for pods that stop before it knows', () => {
    const clock = new VirtualClock();
    const store = new Store(clock);
    const plane = new ControlPlane(store, new Kubelet(store, 100));
    const proxy = new TestProxy(store, () => 5000);
    const runFor = (ms) => {
      const end = clock.elapsed + ms;
      for (; plane.due <= end; plane.step()) clock.elapsed = plane.due;
      proxy.view.advance((clock.elapsed = end));
      const failed = proxy.deliveries().filter(({ cause }) => cause);
      expect(proxy.losses()).to.deep.equal(failed.map(({ service, cause }) => ({ service, cause })));
      return { served: proxy.deliveries().length - failed.length, lost: failed.length };
    };
    const { deployment, service, route } = sample({ replicas: 250, preStop: 1 });
    for (const object of [deployment, service, route]) store.create(object);

    expect(runFor(10_000)).to.deep.equal({ served: 250, lost: 0 });
    expect(store.list(ENDPOINT_SLICES).map(({ endpoints }) => endpoints.length)).to.deep.equal([100, 100, 50]);
    store.patch(DEPLOYMENTS, deployment.metadata, { type: 'merge', body: { spec: { replicas: 120 } } });
    expect(runFor(2000)).to.deep.equal({ served: 120, lost: 130 });
    expect(runFor(10_000)).to.deep.equal({ served: 120, lost: 0 });
  });
});
