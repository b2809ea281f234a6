import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { KubeconfigFiles } from '../kube/kubeconfig.js';
import { Transport } from '../kube/transport.js';
import { auditPolicy } from './audit.js';
import { freePort } from './ports.js';
import type { SandboxProcess, Supervisor } from './processes.js';
import type { Tools } from './tools.js';
import { until } from './until.js';

export const CONTROLLER_USER = 'sluice';

interface ApiServer {
  kubeconfig: string;
  controllerKubeconfig: string;
  auditLogPath: string;
}

/** Starts the cluster's programs one by one. Each method resolves when its program is ready. */
export class ControlPlane {
  readonly #started = new Map<keyof Tools, { args: string[]; process: SandboxProcess }>();

  constructor(
    private readonly supervisor: Supervisor,
    private readonly tools: Tools,
  ) {}

  /** Resolves to etcd's URL. */
  async startEtcd(): Promise<string> {
    const clientUrl = `http://127.0.0.1:${await freePort()}`;
    const peerUrl = `http://127.0.0.1:${await freePort()}`;
    const etcd = this.#run('etcd', {
      'data-dir': this.#path('etcd'),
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

  async startApiServer(etcdUrl: string): Promise<ApiServer> {
    const port = await freePort();
    const [adminToken, controllerToken] = [randomUUID(), randomUUID()];
    const tokens = `${adminToken},admin,admin,system:masters\n${controllerToken},${CONTROLLER_USER},${CONTROLLER_USER}\n`;
    const auditLogPath = this.#write('audit.log', '');
    const server = this.#run('kube-apiserver', {
      'etcd-servers': etcdUrl,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': port,
      'cert-dir': this.supervisor.directory,
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': '127.96.0.0/16',
      'authorization-mode': 'RBAC',
      'token-auth-file': this.#write('tokens.csv', tokens),
      'disable-admission-plugins': 'ServiceAccount,TaintNodesByCondition',
      'audit-policy-file': this.#write('audit-policy.json', JSON.stringify(auditPolicy(CONTROLLER_USER))),
      'audit-log-path': auditLogPath,
      'audit-log-maxsize': 10_000,
      ...this.#serviceAccountFlags(),
    });
    // The API server writes the key after the certificate, so the certificate is whole once the key exists.
    await until('its certificate', () => existsSync(this.#path('apiserver.key')), server);
    const kubeconfig = this.#writeKubeconfig('admin', adminToken, port);
    await untilServing(server, kubeconfig);
    const controllerKubeconfig = this.#writeKubeconfig(CONTROLLER_USER, controllerToken, port);
    return { kubeconfig, controllerKubeconfig, auditLogPath };
  }

  async startControllerManager(kubeconfig: string, isWorking: () => Promise<unknown>): Promise<void> {
    const manager = this.#run('kube-controller-manager', {
      kubeconfig,
      'leader-elect': false,
      'secure-port': 0,
      controllers:
        'deployment,replicaset,statefulset,daemonset,job,endpointslice,garbagecollector,namespace,clusterrole-aggregation',
      // Without batching, the EndpointSlice controller often reads a stale cache in a burst of pod changes, and then
      // backs off for a second.
      'endpointslice-updates-batch-period': '50ms',
      'kube-api-qps': 500,
      'kube-api-burst': 1000,
    });
    await until('its controllers', isWorking, manager);
  }

  async startTraefik(
    port: number,
    metricsPort: number,
    providers: object,
    isWorking: () => Promise<unknown>,
  ): Promise<void> {
    const config = {
      global: { checkNewVersion: false, sendAnonymousUsage: false },
      log: { level: 'INFO', noColor: true },
      entryPoints: { http: { address: `127.0.0.1:${port}` }, metrics: { address: `127.0.0.1:${metricsPort}` } },
      metrics: { prometheus: { entryPoint: 'metrics' } },
      providers: { providersThrottleDuration: '10ms', ...providers },
    };
    // Use a config file, because Traefik ignores other flags if it finds a file in /etc/traefik.
    const traefik = this.#run('traefik', { configFile: this.#write('traefik.yaml', stringify(config)) });
    await until('the Gateway', isWorking, traefik);
  }

  /** Takes the API server and etcd down, and brings them back with their data and ports once `outage` resolves. */
  async restart(kubeconfig: string, outage: () => Promise<unknown>): Promise<void> {
    await this.#started.get('kube-apiserver')?.process.kill('SIGKILL');
    await this.#started.get('etcd')?.process.kill('SIGTERM');
    await outage();
    const respawn = (program: keyof Tools): SandboxProcess =>
      this.#spawn(program, this.#started.get(program)?.args ?? []);
    await untilElected(respawn('etcd'));
    await untilServing(respawn('kube-apiserver'), kubeconfig);
  }

  async stopTraefik(): Promise<void> {
    await this.#started.get('traefik')?.process.kill('SIGKILL');
  }

  #run(program: keyof Tools, flags: Record<string, string | number | boolean>): SandboxProcess {
    return this.#spawn(
      program,
      Object.entries(flags).map(([flag, value]) => `--${flag}=${String(value)}`),
    );
  }

  #spawn(program: keyof Tools, args: string[]): SandboxProcess {
    const { directory } = this.supervisor;
    // Our environment is not passed on, because KUBECONFIG or KUBERNETES_SERVICE_HOST would lead to a real cluster.
    const process = this.supervisor.spawn(program, this.tools[program], args, {
      cwd: directory,
      env: { HOME: directory },
    });
    this.#started.set(program, { args, process });
    return process;
  }

  #serviceAccountFlags(): Record<string, string> {
    const { publicKey, privateKey } = generateKeyPairSync('ec', {
      namedCurve: 'P-256',
      publicKeyEncoding: { type: 'spki', format: 'pem' },
      privateKeyEncoding: { type: 'sec1', format: 'pem' },
    });
    return {
      'service-account-issuer': 'https://127.0.0.1',
      'service-account-key-file': this.#write('service-account.pub', publicKey),
      'service-account-signing-key-file': this.#write('service-account.key', privateKey),
    };
  }

  #writeKubeconfig(user: string, token: string, port: number): string {
    const authority = readFileSync(this.#path('apiserver.crt'), 'base64');
    const cluster = { server: `https://127.0.0.1:${port}`, 'certificate-authority-data': authority };
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'sandbox', cluster }],
      users: [{ name: user, user: { token } }],
      contexts: [{ name: 'sandbox', context: { cluster: 'sandbox', user } }],
      'current-context': 'sandbox',
    };
    return this.#write(`${user}.kubeconfig`, stringify(config, { version: '1.1' }));
  }

  #write(name: string, contents: string): string {
    writeFileSync(this.#path(name), contents, { mode: 0o600 });
    return this.#path(name);
  }

  #path(name: string): string {
    return join(this.supervisor.directory, name);
  }
}

/** Reads etcd's log, because an answer on the port could come from another sandbox's etcd. */
async function untilElected(etcd: SandboxProcess): Promise<void> {
  let ready = false;
  etcd.onLine((line) => (ready ||= line.includes('ready to serve client requests')));
  await until('its election', () => ready, etcd);
}

async function untilServing(server: SandboxProcess, kubeconfig: string): Promise<void> {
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
