import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { KubeconfigFiles } from '../kube/kubeconfig.js';
import { Transport } from '../kube/transport.js';
import { freePort } from './ports.js';
import type { SandboxProcess, Supervisor, Surroundings } from './processes.js';
import { requestedKubernetes, type Tools } from './tools.js';
import { until } from './until.js';

export const CONTROLLER_USER = 'sluice';

export type Flags = Record<string, string | number | boolean>;

export const CONTROLLERS =
  'deployment,replicaset,statefulset,daemonset,job,endpointslice,garbagecollector,namespace,clusterrole-aggregation';

/** Starts the cluster's programs one by one. */
export class ControlPlane {
  constructor(
    private readonly supervisor: Supervisor,
    private readonly tools: Tools,
  ) {}

  /** Resolves to etcd's URL, once it is ready. */
  async startEtcd(): Promise<string> {
    const clientUrl = `http://127.0.0.1:${await freePort()}`;
    const peerUrl = `http://127.0.0.1:${await freePort()}`;
    const etcd = this.#run('etcd', {
      'data-dir': this.supervisor.path('etcd'),
      'unsafe-no-fsync': true,
      'listen-client-urls': clientUrl,
      'advertise-client-urls': clientUrl,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `default=${peerUrl}`,
      // Even a single member waits for an election, so make that quick.
      'heartbeat-interval': 20,
      'election-timeout': 100,
    });
    await untilElected(etcd);
    return clientUrl;
  }

  /** Resolves to the kubeconfigs of the admin and of the controller, once the API server is ready. */
  async startApiServer(etcdUrl: string, extraFlags?: Flags): Promise<[string, string]> {
    const port = await freePort();
    const [adminToken, controllerToken] = [randomUUID(), randomUUID()];
    const tokens = `${adminToken},admin,admin,system:masters\n${controllerToken},${CONTROLLER_USER},${CONTROLLER_USER}\n`;
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const keyPem = privateKey.export({ type: 'sec1', format: 'pem' }).toString();
    const keyFile = this.supervisor.write('service-account.key', keyPem);
    const server = this.#run('kube-apiserver', {
      'etcd-servers': etcdUrl,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': port,
      'cert-dir': this.supervisor.directory,
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': '127.96.0.0/16',
      'authorization-mode': 'RBAC',
      'token-auth-file': this.supervisor.write('tokens.csv', tokens),
      // As on OpenShift.
      'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement',
      'disable-admission-plugins': 'ServiceAccount,TaintNodesByCondition',
      'service-account-issuer': 'https://127.0.0.1',
      'service-account-key-file': keyFile,
      'service-account-signing-key-file': keyFile,
      // The samples sleep in preStop, which is off by default in Kubernetes 1.29.
      ...(requestedKubernetes()?.startsWith('1.29.') && { 'feature-gates': 'PodLifecycleSleepAction=true' }),
      ...extraFlags,
    });
    // The API server writes the key after the certificate, so the certificate is whole once the key exists.
    await until('its certificate', () => existsSync(this.supervisor.path('apiserver.key')), server);
    const kubeconfig = this.#writeKubeconfig('admin', adminToken, port);
    await untilServing(server, kubeconfig);
    return [kubeconfig, this.#writeKubeconfig(CONTROLLER_USER, controllerToken, port)];
  }

  startControllerManager(kubeconfig: string, extraFlags?: Flags): SandboxProcess {
    return this.#run('kube-controller-manager', {
      kubeconfig,
      'leader-elect': false,
      'secure-port': 0,
      controllers: CONTROLLERS,
      // Without batching, the EndpointSlice controller often reads a stale cache in a burst of pod changes, and then
      // backs off for a second.
      'endpointslice-updates-batch-period': '50ms',
      'kube-api-qps': 500,
      'kube-api-burst': 1000,
      ...extraFlags,
    });
  }

  /** `ports` are those of its entry points, by name. `http` and `metrics` must be among them. */
  startTraefik(ports: Record<string, number>, providers: object): SandboxProcess {
    // With no default certificate, Traefik makes an RSA key at each change of a route, which is most of its work.
    const [certFile, keyFile] = ['crt', 'key'].map((suffix) => this.supervisor.path(`apiserver.${suffix}`));
    const tls = { stores: { default: { defaultCertificate: { certFile, keyFile } } } };
    const file = { filename: this.supervisor.write('traefik-tls.yaml', stringify({ tls })), watch: false };
    const entryPoints = Object.entries(ports).map(
      ([name, port]) => [name, { address: `127.0.0.1:${port}`, asDefault: name === 'http' }] as const,
    );
    const config = {
      global: { checkNewVersion: false, sendAnonymousUsage: false },
      log: { level: 'INFO', noColor: true },
      entryPoints: Object.fromEntries(entryPoints),
      metrics: { prometheus: { entryPoint: 'metrics' } },
      providers: { providersThrottleDuration: '10ms', file, ...providers },
    };
    // Use a config file, because Traefik ignores other flags if it finds a file in /etc/traefik.
    return this.#run('traefik', { configFile: this.supervisor.write('traefik.yaml', stringify(config)) });
  }

  #run(program: keyof Tools, flags: Flags): SandboxProcess {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${String(value)}`);
    return this.supervisor.spawn(program, this.tools[program], args, surroundingsIn(this.supervisor));
  }

  #writeKubeconfig(user: string, token: string, port: number): string {
    const authority = readFileSync(this.supervisor.path('apiserver.crt'), 'base64');
    const cluster = { server: `https://127.0.0.1:${port}`, 'certificate-authority-data': authority };
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'sandbox', cluster }],
      users: [{ name: user, user: { token } }],
      contexts: [{ name: 'sandbox', context: { cluster: 'sandbox', user } }],
      'current-context': 'sandbox',
    };
    return this.supervisor.write(`${user}.kubeconfig`, stringify(config, { version: '1.1' }));
  }
}

/** Of our environment only Go's tuning is passed on: KUBECONFIG or KUBERNETES_SERVICE_HOST would lead to a real cluster. */
export function surroundingsIn({ directory }: Supervisor): Surroundings {
  const { GOGC, GOMAXPROCS } = process.env;
  return { cwd: directory, env: { HOME: directory, GOGC, GOMAXPROCS } };
}

/** Reads etcd's log, because an answer on the port could come from another sandbox's etcd. */
export async function untilElected(etcd: SandboxProcess): Promise<void> {
  let ready = false;
  etcd.onLine((line) => (ready ||= line.includes('ready to serve client requests')));
  await until('its election', () => ready, etcd);
}

export async function untilServing(server: SandboxProcess, kubeconfig: string): Promise<void> {
  const transport = new Transport(new KubeconfigFiles([kubeconfig]).load());
  // The API server creates these objects some time after it begins to answer.
  const paths = [
    '/api/v1/namespaces/default/services/kubernetes',
    '/apis/rbac.authorization.k8s.io/v1/clusterroles/cluster-admin',
  ];
  try {
    for (const path of paths)
      await until(path, () => transport.request({ method: 'GET', path, timeoutMs: 2000 }), server);
  } finally {
    transport.close();
  }
}
