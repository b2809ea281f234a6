import { VirtualClock } from '../../src/simulator/clock.js';
import { TestControlPlane } from '../support/explorer/simulator/control-plane.js';
import { TestStore } from '../support/explorer/simulator/store.js';
import { describeContract } from './api-server-contract.js';

describe('contract: the simulator', () => {
  const clock = new VirtualClock();
  const store = new TestStore(clock);
  const plane = new TestControlPlane(store, () => 100);
  describeContract(() => ({
    get: (type, name) => store.get(type, name),
    list: (type, namespace) => store.list(type).filter(({ metadata }) => metadata.namespace === namespace),
    create: (_type, object) => store.create(object),
    write: (write) => store.write(write),
    delete: (type, name, propagation) => store.delete(type, name, { propagation }),
    until: async (what, check) => {
      while (!(await check())) {
        if (plane.due === Infinity) throw new Error(`the simulator came to rest without ${what}`);
        clock.elapsed = Math.max(clock.elapsed, plane.due);
        plane.step();
      }
    },
  }));
});
