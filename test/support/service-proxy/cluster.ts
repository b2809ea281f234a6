import { expect } from 'chai';
import { startSandbox } from '../../../src/sandbox/sandbox.js';
import { readConfig } from '../../../src/sandbox/sluice.js';
import { SCENARIO_TIMEOUT_MS, TestCluster, useClusters } from '../cluster.js';
import { requireTools } from '../sandbox.js';
import { sideBySide } from '../scenarios.js';
import { ServiceApp } from './app.js';
import { KubeProxy, kubeProxyObstacle } from './kube-proxy.js';
import { inOwnNetworkNamespace, runInNetworkNamespace } from './network-namespace.js';
import { SliceProxy } from './slice-proxy.js';

/** A small cluster with no gateway, in which `proxy` leads requests for a Service to its pods. */
class ServiceCluster extends TestCluster {
  constructor(proxy) {
    super();
    this.proxy = proxy;
  }

  async startEmpty(tools) {
    this.tools = tools;
    const crds = readConfig('crd/rollouts.yaml');
    const sandbox = await startSandbox({ tools, crds, delayEvent: queueMicrotask, ...this.proxy.sandboxOptions });
    const stop = () => {
      this.proxy.stop();
      return sandbox.stop();
    };
    this.sandbox = { ...sandbox, directory: sandbox.supervisor.directory, stop };
    this.client = sandbox.client;
    await [...sandbox.supervisor.live].find(({ name }) => name === 'traefik').kill('SIGKILL');
    await this.proxy.start(sandbox, tools);
  }

  app() {
    return new ServiceApp(this, `app-${++this.appCount}`);
  }
}

function describeWith(title, proxy, define) {
  describe(title, function () {
    const [cluster] = useClusters(this, [new ServiceCluster(proxy)]);
    // The cluster ends with the scenarios, so their apps need no removing.
    define(sideBySide(this, cluster, Infinity, async () => {}));
  });
}

/**
 * Plays the scenarios that `define` makes through kube-proxy, or by EndpointSlices where that cannot run. The title
 * says which. Pods are servers in the test's own process, so for kube-proxy the whole file at `fileUrl` runs again.
 */
export function describeByService(title, fileUrl, define) {
  if (inOwnNetworkNamespace()) return describeWith(`${title}, through kube-proxy`, new KubeProxy(), define);
  const obstacle = kubeProxyObstacle();
  if (obstacle !== undefined)
    return describeWith(`${title}, by EndpointSlices (no kube-proxy: ${obstacle})`, new SliceProxy(), define);
  describe(title, function () {
    this.timeout(3 * SCENARIO_TIMEOUT_MS);
    // Nothing can be installed from inside the namespace.
    before(function () {
      return requireTools(this);
    });
    it('passes in a network namespace of its own', async () => {
      expect(await runInNetworkNamespace(fileUrl), 'the failures that are listed above').to.equal(0);
    });
  });
}
