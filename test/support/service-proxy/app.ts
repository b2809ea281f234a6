import { expect } from 'chai';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { SERVICES } from '../../../src/core/objects/kinds.js';
import { startLoad } from '../../../src/sandbox/load.js';
import { readConfig } from '../../../src/sandbox/sluice.js';
import { App } from '../app.js';

export const PREVIEW = 'web-preview';

/** The sample of blue-green by Service, as it is written. */
export function serviceSample() {
  const objects = readConfig('samples/blue-green-service.yaml');
  const find = (kind, name = 'web') => objects.find((each) => each.kind === kind && each.metadata.name === name);
  return {
    deployment: find('Deployment'),
    service: find('Service'),
    preview: find('Service', PREVIEW),
    rollout: find('Rollout'),
  };
}

/** Passes each connection to a port on 127.0.0.1 on to `destination()`. Resolves to the server. */
async function forwardTo(destination) {
  const server = createServer((socket) => {
    const target = destination();
    if (!target) return socket.destroy();
    const upstream = connect(target);
    socket.on('error', () => upstream.destroy()).pipe(upstream);
    upstream.on('error', () => socket.destroy()).pipe(socket);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server;
}

/** That sample in a `ServiceCluster`. A request goes to the Service that it names in `service`, or to `web`. */
export class ServiceApp extends App {
  #ports = {};

  constructor(cluster, namespace) {
    const edit = (manifests) => {
      delete manifests.route;
      Object.assign(manifests, serviceSample());
    };
    super(cluster, namespace, { edit });
  }

  async install() {
    for (const name of ['web', PREVIEW]) {
      const server = await forwardTo(() => this.cluster.proxy.destinationFor({ ...this.name, name }));
      this.#ports[name] = server.address().port;
    }
    await super.install();
  }

  get(which) {
    return which === 'preview' ? this.client.get(SERVICES, { ...this.name, name: PREVIEW }) : super.get(which);
  }

  /** A connection stays with its pod whatever the Service selects, so each request opens its own. */
  probe({ service = 'web', ratePerSecond = 40 } = {}) {
    return startLoad({ port: this.#ports[service], host: service, headers: { connection: 'close' }, ratePerSecond });
  }

  async expectRoutingAsWritten() {
    const written = ({ spec, metadata: { uid, labels, annotations, managedFields } }) => {
      return { spec, uid, labels, annotations, managers: managedFields.map(({ manager }) => manager) };
    };
    for (const which of ['service', 'preview'])
      expect(written(await this.get(which)), which).to.deep.equal(written(this.original[which]));
  }
}
