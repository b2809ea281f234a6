import { expect } from 'chai';
import { DEPLOYMENTS, ENDPOINT_SLICES, HTTP_ROUTES, PODS, SERVICES } from '../../src/core/objects/kinds.js';
import { VirtualClock } from '../../src/simulator/clock.js';
import { proxyRules } from '../../src/simulator/routes.js';
import { LaggingView } from '../../src/simulator/view.js';
import { TestControlPlane } from '../support/explorer/simulator/control-plane.js';
import { TestStore } from '../support/explorer/simulator/store.js';

const name = { namespace: 'shop', name: 'web' };

describe('the simulator, given a kind with a known name in another API group', () => {
  const foreign = (kind, spec = {}) => ({ apiVersion: 'example.com/v1', kind, metadata: name, spec });
  let clock, store;
  beforeEach(() => (store = new TestStore((clock = new VirtualClock()))));

  it('keeps the two objects apart, in the store and in a cache', () => {
    const view = new LaggingView(store, () => 0);
    const service = store.create({ ...foreign('Service'), apiVersion: 'v1' });
    const other = store.create(foreign('Service'));
    store.delete(other, name);
    view.advance(0);
    for (const objects of [store, view])
      expect([objects.get(SERVICES, name), objects.get(other, name)]).to.deep.equal([service, undefined]);
  });

  for (const kind of ['Deployment', 'StatefulSet', 'DaemonSet', 'Rollout', 'HTTPRoute', 'Pod', 'Namespace']) {
    it(`gives a ${kind} none of the defaults and rules of ours`, () => {
      const object = store.create(foreign(kind));
      store.update({ ...object, metadata: { ...object.metadata, annotations: { a: 'b' } } });
      const { spec, metadata } = store.get(object, name);
      expect([spec, metadata.generation]).to.deep.equal([{}, 1]);
      store.delete(object, name);
      expect(store.all()).to.deep.equal([]);
    });
  }

  it("does not take a route's backend for the Service of that name", () => {
    const backendRefs = [{ name: 'web' }, { name: 'web', group: 'example.com' }];
    store.create({
      apiVersion: HTTP_ROUTES.apiVersion,
      kind: 'HTTPRoute',
      metadata: name,
      spec: { rules: [{ backendRefs }] },
    });
    expect(proxyRules(store)[0].targets.map(({ service }) => service === 'web')).to.deep.equal([true, false]);
  });

  it('runs no controller for it', () => {
    const plane = new TestControlPlane(store, () => 100);
    for (const { kind } of [DEPLOYMENTS, SERVICES, PODS, ENDPOINT_SLICES])
      store.create(foreign(kind, { selector: {} }));
    const before = store.changes.length;
    clock.elapsed = plane.due;
    plane.step();
    expect([store.changes.length, plane.due]).to.deep.equal([before, Infinity]);
  });
});
