import { dirname, join } from 'node:path';
import { SERVICES } from '../../../src/core/objects/kinds.js';
import { Informer } from '../../../src/kube/informer.js';
import { PodServer } from '../../../src/sandbox/pod-server.js';
import { NODES } from '../../../src/sandbox/scheduler.js';
import { until } from '../../../src/sandbox/until.js';
import { succeed } from '../cluster.js';
import { inOwnNetworkNamespace, tryInNetworkNamespace } from './network-namespace.js';

/** The pods' addresses, and beside them the Services'. */
const CLUSTER_RANGE = '198.18.0.0/15';
const SERVICE_RANGE = '198.19.0.0/24';
const NODE = 'node-1';

/** kube-proxy sends to the address in the EndpointSlice, and not to its twin on loopback. */
class AddressedPodServer extends PodServer {
  listen(loopback) {
    return super.listen(loopback.replace(/^127/, '198'));
  }
}

/** Why kube-proxy cannot run here, if it cannot. */
export function kubeProxyObstacle() {
  return tryInNetworkNamespace(
    `ip link set lo up; nft 'add table ip t; add chain ip t c { type nat hook output priority 0; }'`,
  );
}

/** The real kube-proxy, in the mode nftables. The whole sandbox must be in a network namespace of its own. */
export class KubeProxy {
  sandboxOptions = {
    apiServerFlags: () => ({ 'service-cluster-ip-range': SERVICE_RANGE }),
    serverFor: (pod) => new AddressedPodServer(pod),
  };

  async start({ client, kubeconfig, supervisor }, tools) {
    if (!inOwnNetworkNamespace()) throw new Error("kube-proxy would change the machine's own rules");
    await succeed('ip', ['route', 'add', 'local', CLUSTER_RANGE, 'dev', 'lo']);
    // Otherwise it waits 30 s for its node to get an address.
    const status = { addresses: [{ type: 'InternalIP', address: '127.0.0.1' }] };
    await client.patch(NODES, { name: NODE }, { type: 'merge', subresource: 'status', body: { status } });
    const args = [
      `--kubeconfig=${kubeconfig}`,
      '--proxy-mode=nftables',
      // The mode is off by default in Kubernetes 1.29.
      '--feature-gates=NFTablesProxyMode=true',
      `--hostname-override=${NODE}`,
      '--healthz-bind-address=127.0.0.1:10256',
      // The size of the table of connections is the whole machine's.
      '--conntrack-max-per-core=0',
      '--oom-score-adj=0',
    ];
    const surroundings = { cwd: supervisor.directory, env: { PATH: process.env.PATH } };
    const program = join(dirname(tools['kube-apiserver']), 'kube-proxy');
    const kubeProxy = supervisor.spawn('kube-proxy', program, args, surroundings);
    await until('its rules', () => succeed('nft', ['list', 'chain', 'ip', 'kube-proxy', 'services']), kubeProxy);
    this.services = new Informer(client, SERVICES, { onChange() {}, onError() {} });
    await this.services.start();
  }

  destinationFor(service) {
    const spec = this.services.get(service)?.spec;
    return spec && { host: spec.clusterIP, port: spec.ports[0].port };
  }

  stop() {
    this.services?.stop();
  }
}
