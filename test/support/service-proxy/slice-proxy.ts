import { randomInt } from 'node:crypto';
import { ENDPOINT_SLICES } from '../../../src/core/objects/kinds.js';
import { Informer } from '../../../src/kube/informer.js';
import { loopbackOf } from '../../../src/sandbox/pod-network.js';
import { LAG_MS } from '../cluster.js';
import { DelayQueue } from '../sandbox/delay-queue.js';

/** Stands in for kube-proxy: it picks one of a Service's ready endpoints at random, and learns of them a second late. */
export class SliceProxy {
  sandboxOptions = {};
  #seen = [];

  async start({ client, network }) {
    this.network = network;
    const events = new DelayQueue();
    events.setLag(LAG_MS);
    const onChange = () => {
      const slices = this.slices.list();
      events.push(() => (this.#seen = slices));
    };
    this.slices = new Informer(client, ENDPOINT_SLICES, { onChange, onError() {} });
    await this.slices.start();
  }

  destinationFor({ namespace, name }) {
    const ready = this.#seen
      .filter(({ metadata }) => metadata.namespace === namespace)
      .filter(({ metadata }) => metadata.labels['kubernetes.io/service-name'] === name)
      .flatMap(({ endpoints, ports }) =>
        (endpoints ?? [])
          .filter(({ conditions, addresses }) => conditions.ready && this.network.owns(addresses[0]))
          .map(({ addresses }) => ({ host: loopbackOf(addresses[0]), port: ports[0].port })),
      );
    return ready.length > 0 ? ready[randomInt(ready.length)] : undefined;
  }

  stop() {
    this.slices?.stop();
  }
}
