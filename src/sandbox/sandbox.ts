import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../core/objects/api-error.js';
import { ENDPOINT_SLICES, GATEWAYS, TCP_ROUTES, type Pod } from '../core/objects/kinds.js';
import { groupOf, type KubeObject } from '../core/objects/object.js';
import type { KubeClient } from '../kube/client.js';
import { connect } from '../kube/connect.js';
import { KubeconfigFiles } from '../kube/kubeconfig.js';
import { Transport } from '../kube/transport.js';
import { applyObjects, type ApplyOptions } from './apply.js';
import { CONTROLLER_USER, ControlPlane, type Flags } from './control-plane.js';
import { gatewayObjects, SANDBOX_GATEWAY, STAND_IN_CRDS } from './gateway-api.js';
import { Kubelet } from './kubelet.js';
import { PodNetwork } from './pod-network.js';
import type { PodServer } from './pod-server.js';
import { freePort } from './ports.js';
import { Supervisor } from './processes.js';
import { Relay } from './relay.js';
import type { Tools } from './tools.js';
import { until } from './until.js';

const START_ATTEMPTS = 3;
const RBAC = 'rbac.authorization.k8s.io';

const CONTROLLER_BINDING = {
  apiVersion: `${RBAC}/v1`,
  kind: 'ClusterRoleBinding',
  metadata: { name: CONTROLLER_USER },
  roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'cluster-admin' },
  subjects: [{ apiGroup: RBAC, kind: 'User', name: CONTROLLER_USER }],
};

/** The controller manager counts as ready once it has given this Service an EndpointSlice. */
const READINESS_SERVICE = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'sandbox-probe', namespace: 'kube-system' },
  spec: { clusterIP: 'None', selector: { app: 'sandbox-probe' } },
};

interface SandboxOptions {
  tools: Tools;
  /** Installed before the controller manager starts. One with the name of a Gateway API stand-in replaces it. */
  crds: KubeObject[];
  /** Delivers a watch event to the proxy. The later it does so, the more the proxy lags. */
  delayEvent: Relay['delay'];
  apiServerFlags?: (supervisor: Supervisor) => Flags;
  controllerManagerFlags?: Flags;
  /** Traefik's providers, besides those for the Gateway API and for Ingresses. */
  proxyProviders?: string[];
  /** Makes a pod's server. A pod that gets none is left for the caller to run. */
  serverFor?: (pod: Pod) => PodServer | undefined;
  /** A subclass that runs the pods. */
  kubelet?: typeof Kubelet;
}

export interface Sandbox {
  /** A client with the admin's credentials and the field manager `sandbox`. */
  client: KubeClient;
  kubeconfig: string;
  /** The kubeconfig of the user `sluice`, whose permissions all come from the ClusterRoleBinding of that name. */
  controllerKubeconfig: string;
  /** Owns the sandbox's directory, and starts programs that end with it. */
  supervisor: Supervisor;
  proxyPort: number;
  /** Where Traefik serves /metrics. */
  proxyMetricsPort: number;
  /** Entry points for a Gateway's TCP and TLS listeners. Traefik has them only where there is a CRD for TCPRoutes. */
  streamPorts: { tcp: number; tls: number } | undefined;
  network: PodNetwork;
  apply(objects: KubeObject[], options?: ApplyOptions): Promise<void>;
  stop(): Promise<void>;
}

type Cleanup = () => Promise<void> | void;

/** Starts a real control plane and proxy on loopback, and resolves when the Gateway is served. */
export async function startSandbox(options: SandboxOptions): Promise<Sandbox> {
  for (let attempt = 1; ; attempt++) {
    const cleanups: Cleanup[] = [];
    let stopped: Promise<void> | undefined;
    const stop = (): Promise<void> => (stopped ??= runInReverse(cleanups));
    try {
      return { ...(await startComponents(options, cleanups)), stop };
    } catch (error) {
      await stop();
      // Another process can take a port between our picking and the program's binding it.
      if (attempt === START_ATTEMPTS || !messageOf(error).includes('address already in use')) throw error;
    }
  }
}

async function startComponents(options: SandboxOptions, cleanups: Cleanup[]): Promise<Omit<Sandbox, 'stop'>> {
  const network = await PodNetwork.claim();
  cleanups.push(network.close.bind(network));
  const supervisor = new Supervisor(mkdtempSync(join(tmpdir(), 'sluice-sandbox-')));
  cleanups.push(() => supervisor.stop());

  const plane = new ControlPlane(supervisor, options.tools);
  const etcdUrl = await plane.startEtcd();
  const [kubeconfig, controllerKubeconfig] = await plane.startApiServer(etcdUrl, options.apiServerFlags?.(supervisor));
  const client = connect({ kubeconfig, fieldManager: 'sandbox' });
  const log = supervisor.log.bind(supervisor, 'kubelet');
  const kubelet = new (options.kubelet ?? Kubelet)(client, network, log, options.serverFor);
  const relay = new Relay(new Transport(new KubeconfigFiles([kubeconfig]).load()), network);
  // Cleanups run in reverse, so the client closes before the kubelet stops and no request holds that up.
  cleanups.push(() => kubelet.stop(), client.close.bind(client), relay.close.bind(relay));

  const [proxyPort, proxyMetricsPort] = [await freePort(), await freePort()];
  const crdsByName = new Map([...STAND_IN_CRDS, ...options.crds].map((crd) => [crd.metadata.name, crd]));
  await Promise.all([...crdsByName.values()].map((crd) => applyObjects(client, [crd])));
  await applyObjects(client, [CONTROLLER_BINDING, READINESS_SERVICE, ...gatewayObjects(proxyPort)]);
  const endpoint = await relay.listen();
  const experimentalChannel = crdsByName.has(`${TCP_ROUTES.plural}.${groupOf(TCP_ROUTES)}`);
  const streamPorts = experimentalChannel ? { tcp: await freePort(), tls: await freePort() } : undefined;
  const providers = {
    ...Object.fromEntries((options.proxyProviders ?? []).map((name) => [name, { endpoint }])),
    kubernetesGateway: { endpoint, experimentalChannel },
    kubernetesIngressNGINX: { endpoint, httpEntryPoint: 'http' },
  };
  const ports = { http: proxyPort, metrics: proxyMetricsPort, ...streamPorts };
  await Promise.all([
    kubelet.start(),
    until(
      'its controllers',
      () => hasEndpointSlice(client),
      plane.startControllerManager(kubeconfig, options.controllerManagerFlags),
    ),
    until('the Gateway', () => gatewayIsProgrammed(client), plane.startTraefik(ports, providers)),
  ]);
  relay.delay = options.delayEvent;

  const apply = applyObjects.bind(undefined, client);
  return {
    client,
    kubeconfig,
    controllerKubeconfig,
    supervisor,
    proxyPort,
    proxyMetricsPort,
    streamPorts,
    network,
    apply,
  };
}

async function hasEndpointSlice(client: KubeClient): Promise<boolean> {
  const { items } = await client.list(ENDPOINT_SLICES, { namespace: READINESS_SERVICE.metadata.namespace });
  return items.length > 0;
}

async function gatewayIsProgrammed(client: KubeClient): Promise<boolean> {
  const conditions = (await client.get(GATEWAYS, SANDBOX_GATEWAY))?.status?.conditions ?? [];
  return conditions.some(({ type, status }) => type === 'Programmed' && status === 'True');
}

async function runInReverse(cleanups: Cleanup[]): Promise<void> {
  for (const cleanup of cleanups.toReversed()) await cleanup();
}
