import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { transformSync } from 'esbuild';
import { parse } from 'yaml';
import { SECRETS } from '../../../src/controller/admission/authority.js';
import { parseJson } from '../../../src/core/objects/json.js';
import { PODS } from '../../../src/core/objects/kinds.js';
import { loopbackOf } from '../../../src/sandbox/pod-network.js';
import { statusPatch } from '../../../src/sandbox/pod-status.js';
import { CLI } from '../../../src/sandbox/sluice.js';

/** Compiled here, once: under tsx each pod would take several times as long to start. */
const preload = transformSync(readFileSync(new URL('pod-preload.ts', import.meta.url)), { loader: 'ts' }).code;
const PRELOAD = ['--import', `data:text/javascript,${encodeURIComponent(preload)}`];
const PROBE_MS = 200;

/** A pod of Sluice's image, run as the built CLI with the pod's own arguments, environment, Secrets and token. */
export class ProcessPod {
  output = [];
  stopping = false;

  constructor(cluster, pod) {
    this.cluster = cluster;
    this.pod = pod;
    this.name = pod.metadata.name;
    this.container = pod.spec.containers[0];
    this.address = cluster.sandbox.network.allocate();
    this.host = loopbackOf(this.address);
    this.root = join(cluster.sandbox.directory, this.name);
  }

  port(name) {
    return this.container.ports.find((port) => port.name === name).containerPort;
  }

  /** Resolves when the pod is over: deleted, or finished if it is not to be restarted. */
  async run() {
    const environment = await this.#environment();
    const args = this.container.args.map((arg) => this.#expand(arg, environment));
    while (!this.stopping) {
      await this.#mountSecrets();
      this.process = this.cluster.sandbox.spawn(this.name, process.execPath, [...PRELOAD, CLI, ...args], environment);
      this.process.onLine((line) => {
        this.output.push(line);
        this.cluster.logs.push({ level: 'error', message: line, ...parseJson(line), pod: this.name });
      });
      this.exit = undefined;
      void this.process.exited.then((exit) => (this.exit = exit));
      while (!this.exit) {
        await this.#probe();
        await sleep(PROBE_MS);
      }
      if (this.pod.spec.restartPolicy === 'Never') {
        return this.#patch({ status: { phase: this.exit.code === 0 ? 'Succeeded' : 'Failed' } });
      }
      await this.#report(false);
    }
  }

  terminate() {
    if (!this.stopping) void this.process?.kill('SIGTERM');
    this.stopping = true;
  }

  async #probe() {
    const { path, port } = this.container.readinessProbe?.httpGet ?? {};
    const url = path && `http://${this.host}:${this.port(port)}${path}`;
    const answer = url && (await fetch(url, { signal: AbortSignal.timeout(2000) }).catch(() => undefined));
    // The API server may be down. The next round makes up for it.
    await Promise.all([this.#report(!url || answer?.ok === true), this.#mountSecrets()]).catch(() => undefined);
  }

  async #report(ready) {
    if (ready !== this.ready) await this.#patch(statusPatch(this.pod, this.address, { ready }));
    this.ready = ready;
  }

  #patch(body) {
    return this.cluster.client.patch(PODS, this.pod.metadata, { type: 'merge', subresource: 'status', body });
  }

  #write(directory, files) {
    mkdirSync(join(this.root, directory), { recursive: true });
    for (const [name, contents] of Object.entries(files)) writeFileSync(join(this.root, directory, name), contents);
  }

  async #mountSecrets() {
    for (const { name, mountPath } of this.container.volumeMounts ?? []) {
      const { secretName } = this.pod.spec.volumes.find((volume) => volume.name === name).secret;
      const secret = await this.cluster.client.get(SECRETS, { ...this.pod.metadata, name: secretName });
      if (secret.metadata.resourceVersion === this.mounted) continue;
      this.mounted = secret.metadata.resourceVersion;
      const files = Object.entries(secret.data).map(([key, value]) => [key, Buffer.from(value, 'base64')]);
      this.#write(mountPath, Object.fromEntries(files));
    }
  }

  #expand(arg, environment) {
    const mounts = (this.container.volumeMounts ?? []).map(({ mountPath }) => mountPath);
    const expanded = arg.replace(/\$\((\w+)\)/g, (_, name) => environment[name]);
    return mounts.reduce((text, path) => text.replace(path, this.root + path), expanded);
  }

  async #environment() {
    const { metadata, spec } = this.pod;
    const bound = ['--bound-object-kind=Pod', `--bound-object-name=${this.name}`];
    const { cluster } = parse(readFileSync(this.cluster.sandbox.kubeconfig, 'utf8')).clusters[0];
    this.#write('var/run/secrets/kubernetes.io/serviceaccount', {
      token: await this.cluster.tokenOf(metadata.namespace, spec.serviceAccountName, bound),
      'ca.crt': Buffer.from(cluster['certificate-authority-data'], 'base64'),
    });
    const own = (this.container.env ?? []).map(({ name, value, valueFrom }) => [
      name,
      value ?? valueFrom.fieldRef.fieldPath.split('.').reduce((object, key) => object[key], this.pod),
    ]);
    const server = new URL(cluster.server);
    return {
      ...Object.fromEntries(own),
      KUBERNETES_SERVICE_HOST: server.hostname,
      KUBERNETES_SERVICE_PORT: server.port,
      SANDBOX_POD_ADDRESS: this.host,
      SANDBOX_POD_ROOT: this.root,
    };
  }
}
