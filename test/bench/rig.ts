import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseAllDocuments } from 'yaml';
import { ROLLOUTS } from '../../src/core/api/rollout.js';
import { DEPLOYMENTS, HTTP_ROUTES, INGRESSES, NAMESPACES, SERVICES } from '../../src/core/objects/kinds.js';
import { sameKind } from '../../src/core/objects/object.js';
import { Informer } from '../../src/kube/informer.js';
import { freePort } from '../../src/sandbox/ports.js';
import { findTools } from '../../src/sandbox/tools.js';
import { sample } from '../support/sample.js';
import { startTestSandbox } from '../support/sandbox/start.js';

const TYPES = [DEPLOYMENTS, SERVICES, HTTP_ROUTES, INGRESSES, ROLLOUTS];
const CANARY_WEIGHT = 'nginx.ingress.kubernetes.io/canary-weight';
const PATIENCE_MS = 20 * 60_000;
const APPS_PER_NAMESPACE = 100;
const TICKS_PER_SECOND = 100;
const WATCHDOG = 'sh';

export const FOREIGN = 'foreign';
const ignoresPod = ({ metadata }) => metadata.name.startsWith(FOREIGN);

/** Runs `task` for each item, `width` at a time. */
export async function inLanes(items, width, task) {
  const waiting = items.values();
  await Promise.all(
    Array.from({ length: width }, async () => {
      for (const item of waiting) await task(item);
    }),
  );
}

/** Follows one type, and resolves waits on the very event that ends them. */
class Watcher {
  waits = new Map();

  constructor(client, type, trim) {
    const onChange = (object) => this.waits.get(`${object.metadata.namespace}/${object.metadata.name}`)?.(object);
    this.informer = new Informer(client, type, { onChange, trim, onError: () => undefined });
  }

  until(name, goal) {
    const key = `${name.namespace}/${name.name}`;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => reject(new Error(`${key} is stuck: ${JSON.stringify(this.informer.get(name)?.status)}`)),
        PATIENCE_MS,
      );
      const check = (object) => {
        if (!object || !goal(object)) return;
        clearTimeout(timer);
        this.waits.delete(key);
        resolve(performance.now());
      };
      this.waits.set(key, check);
      check(this.informer.get(name));
    });
  }
}

/** A sandbox and the controller under test, which it knows only by the Rollout API and as a process. */
export class Rig {
  made = 0;
  twins = 0;
  releases = 0;

  constructor(options) {
    this.options = options;
  }

  async start({ withoutProxy = false, kubelet } = {}) {
    const { crds: folder } = this.options;
    const crds = readdirSync(folder).flatMap((file) =>
      parseAllDocuments(readFileSync(`${folder}/${file}`, 'utf8')).map((each) => each.toJS()),
    );
    this.sandbox = await startTestSandbox({
      tools: await findTools(console.error),
      crds,
      proxyLagMs: 0,
      withoutProxy,
      ignoresPod,
      kubelet,
    });
    this.client = this.sandbox.client;
    this.ports = { webhook: await freePort(), metrics: await freePort(), health: await freePort() };
    const light = ({ metadata, spec, status }) => ({
      metadata: { ...metadata, managedFields: undefined },
      rules: spec.rules,
      status,
    });
    [this.rollouts, this.routes, this.workloads] = [ROLLOUTS, this.routeType, DEPLOYMENTS].map(
      (type) => new Watcher(this.client, type, light),
    );
    await Promise.all([this.rollouts, this.routes, this.workloads].map(({ informer }) => informer.start()));
    return this;
  }

  get routeType() {
    return this.options.provider === 'nginx' ? INGRESSES : HTTP_ROUTES;
  }

  /** Resolves to the time at which the route gives the canary nothing. */
  routeRestored(name) {
    if (this.routeType === HTTP_ROUTES)
      return this.routes.until(name, ({ rules }) =>
        rules[0].backendRefs.every((backend) => backend.name === name.name || backend.weight === 0),
      );
    const canary = { ...name, name: `${name.name}-canary` };
    const weight = () => this.routes.informer.get(canary)?.metadata.annotations[CANARY_WEIGHT];
    if (!Number(weight())) throw new Error(`the Ingress ${canary.name} has no weight to lose`);
    return this.routes.until(canary, () => !Number(weight()));
  }

  /** Resolves to the seconds until it is ready. */
  async startController(more = {}) {
    const { ports, sandbox } = this;
    const env = {
      ...process.env,
      KUBECONFIG: sandbox.controllerKubeconfig,
      WEBHOOK_URL: `https://127.0.0.1:${ports.webhook}`,
      METRICS_ADDRESS: `127.0.0.1:${ports.metrics}`,
      HEALTH_ADDRESS: `127.0.0.1:${ports.health}`,
      ...more,
    };
    const began = performance.now();
    const controller = (this.controller = sandbox.spawn(
      'controller',
      'sh',
      ['-c', `exec ${this.options.controller}`],
      env,
    ));
    let exited = false;
    void controller.exited.then(() => (exited = true));
    while (
      !(await fetch(`http://127.0.0.1:${ports.health}/readyz`).then(
        ({ ok }) => ok,
        () => false,
      ))
    ) {
      if (exited) throw controller.failure('exited');
      await sleep(20);
    }
    return (performance.now() - began) / 1000;
  }

  stopController() {
    return this.controller.kill('SIGTERM');
  }

  get peakMiB() {
    return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${this.controller.child.pid}/status`, 'utf8'))[1]) / 1024;
  }

  /** The CPU seconds that a process has used. */
  cpuSeconds(pid = this.controller.child.pid) {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
  }

  /** Resolves once the controller has stopped using the processor. */
  async untilIdle() {
    for (let before = -1; this.cpuSeconds() - before > 0.05; await sleep(1000)) before = this.cpuSeconds();
  }

  /** The CPU seconds of each of the sandbox's programs, and of this process, which plays the nodes and the user. */
  cpuByProgram() {
    const children = readFileSync(`/proc/${process.pid}/task/${process.pid}/children`, 'utf8').trim().split(' ');
    const nameOf = (pid) =>
      Number(pid) === this.controller.child.pid ? 'controller' : readFileSync(`/proc/${pid}/comm`, 'utf8').trim();
    return Object.fromEntries([
      ...children.map((pid) => [nameOf(pid), this.cpuSeconds(pid)]).filter(([name]) => name !== WATCHDOG),
      ['pods and harness', this.cpuSeconds(process.pid)],
    ]);
  }

  async metrics() {
    // A kept connection can time out under a request while the controller is busy.
    const headers = { connection: 'close' };
    return (await fetch(`http://127.0.0.1:${this.ports.metrics}/metrics`, { headers })).text();
  }

  /** The controller's requests since `since`, but for watches, Leases and Events. */
  requests(since) {
    const all = this.sandbox
      .auditLog()
      .filter(({ receivedAt, resource }) => receivedAt >= since && !['leases', 'events'].includes(resource));
    const isRead = ({ verb }) => verb === 'get' || verb === 'list';
    return { reads: all.filter(isRead), writes: all.filter((each) => !isRead(each)) };
  }

  /** Makes `count` applications, and resolves to their names once each is adopted and has its pods. */
  async apps(count, { grace = 1, ...options }) {
    const indexes = Array.from({ length: count }, () => this.made++);
    const names = indexes.map((index) => ({
      namespace: `bench-${Math.floor(index / APPS_PER_NAMESPACE)}`,
      name: `app${index}`,
    }));
    const namespaces = [...new Set(names.map(({ namespace }) => namespace))];
    await this.sandbox.apply(
      namespaces.map((name) => ({ apiVersion: 'v1', kind: NAMESPACES.kind, metadata: { name } })),
    );
    const edit = ({ rollout: { spec } }) => (spec.strategy.canary.trafficRoutings[0].gracePeriodSeconds = grace);
    const text = JSON.stringify(sample({ preStop: 0, provider: this.options.provider, ...options, edit }));
    await inLanes(names, 16, async (name) => {
      const manifests = JSON.parse(
        text.replaceAll('"web"', `"${name.name}"`).replace('web.example', `${name.name}.example`),
      );
      for (const object of Object.values(manifests))
        await this.client.create(
          TYPES.find((type) => sameKind(type, object)),
          { ...object, metadata: name },
        );
      await this.rollouts.until(name, ({ status }) => status?.phase === 'Healthy');
      await this.workloads.until(name, ({ status }) => (status?.availableReplicas ?? 0) === options.replicas);
    });
    return names;
  }

  deploy(name, tag) {
    const body = [{ op: 'replace', path: '/spec/template/spec/containers/0/image', value: `web:${tag}` }];
    return this.client.patch(DEPLOYMENTS, name, { type: 'json', body });
  }

  /** Changes the image, and resolves to the seconds until the Rollout is Healthy again. */
  async release(name, onStatus) {
    let started = false;
    const began = performance.now();
    const ended = this.rollouts.until(name, ({ status }) => {
      onStatus?.(status);
      started ||= status.phase === 'Progressing';
      return started && status.phase === 'Healthy';
    });
    await this.deploy(name, `r${this.releases++}`);
    return ((await ended) - began) / 1000;
  }

  stop() {
    for (const { informer } of [this.rollouts, this.routes, this.workloads]) informer.stop();
    return this.sandbox.stop();
  }
}
