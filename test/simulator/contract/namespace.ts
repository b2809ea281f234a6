import { isDeepStrictEqual } from 'node:util';
import { DEPLOYMENTS, NAMESPACES, PODS, REPLICA_SETS, SERVICES } from '../../../src/core/objects/kinds.js';
import { isReady } from '../../../src/core/objects/pods.js';
import { edit } from '../../../src/core/objects/write.js';
import { tagOf } from '../../../src/sandbox/pod-server.js';
import { sample } from '../../support/sample.js';
import { REQUESTS } from '../../support/sandbox/manifests.js';

const STYLES = { Deployment: 'canary', StatefulSet: 'statefulSet', DaemonSet: 'daemonSet' };

export const template = (image) => ({ spec: { containers: [{ name: 'web', image }] } });

/** For the spec of pods that a case must see while they terminate. */
export const LINGERING = {
  containers: [{ name: 'web', image: 'web:v1', lifecycle: { preStop: { sleep: { seconds: 4 } } } }],
};

/**
 * One case's namespace, in the simulator or on a real control plane. `cluster` gives get, list, create, write and
 * delete, `until(what, check)`, which lets the controllers run, and what acts on pods and nodes.
 */
export class Namespace {
  constructor(cluster, name) {
    this.cluster = cluster;
    this.name = name;
  }

  async open() {
    await this.cluster.create(NAMESPACES, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: this.name } });
    return this;
  }

  at(name) {
    return { namespace: this.name, name };
  }

  get(type, name = 'web') {
    return this.cluster.get(type, this.at(name));
  }

  list(type) {
    return this.cluster.list(type, this.name);
  }

  create(type, object, metadata) {
    return this.cluster.create(type, {
      ...object,
      metadata: { ...object.metadata, namespace: this.name, ...metadata },
    });
  }

  change(type, name, mutate) {
    return this.cluster.write(edit(type, { metadata: this.at(name) }, mutate));
  }

  /** A merge patch for the object `web`. */
  patch(type, body) {
    return this.cluster.write({ verb: 'patch', type, name: this.at('web'), patch: { type: 'merge', body } });
  }

  until(what, check) {
    return this.cluster.until(what, check);
  }

  /** Waits until `read` gives `expected`. A failure shows what it gave last. */
  async becomes(read, expected) {
    let actual;
    await this.until(JSON.stringify(expected), async () => isDeepStrictEqual((actual = await read()), expected)).catch(
      (error) => {
        throw new Error(`${error.message}, and got ${JSON.stringify(actual)}`);
      },
    );
  }

  service(name, metadata) {
    return this.create(SERVICES, sample().service, { name, ...metadata });
  }

  /** Creates the sample's workload of this type, with `spec` and `pod` added to its spec and to its pods'. */
  async workload(type, spec, pod) {
    const { deployment } = sample({ style: STYLES[type.kind], replicas: 2, preStop: 1 });
    Object.assign(deployment.spec, spec);
    Object.assign(deployment.spec.template.spec.containers[0], { resources: { requests: REQUESTS } });
    Object.assign(deployment.spec.template.spec, pod);
    await this.create(type, deployment);
    await this.becomes(async () => (await this.readyPods()).length, deployment.spec.replicas ?? 4);
  }

  async deployment(spec, pod) {
    await this.workload(DEPLOYMENTS, spec, pod);
    await this.becomes(async () => (await this.get(DEPLOYMENTS)).status?.readyReplicas, spec?.replicas ?? 2);
  }

  /** Pods with the tag `missing` stay pending, and those with `slow` run but do not become ready. */
  deploy(type, tag) {
    const body = [{ op: 'replace', path: '/spec/template/spec/containers/0/image', value: `web:${tag}` }];
    const slow = { 'sandbox.sluice.dev/start-seconds': '3600' };
    if (tag === 'slow') body.push({ op: 'add', path: '/spec/template/metadata/annotations', value: slow });
    return this.cluster.write({ verb: 'patch', type, name: this.at('web'), patch: { type: 'json', body } });
  }

  /** A Deployment whose update never ends, because its new pods are ready but never available. */
  async twoSides(replicas) {
    await this.deployment({ replicas, strategy: { rollingUpdate: { maxSurge: '100%', maxUnavailable: 0 } } });
    await this.patch(DEPLOYMENTS, { spec: { paused: true } });
    await this.deploy(DEPLOYMENTS, 'v2');
    await this.patch(DEPLOYMENTS, { spec: { paused: false, minReadySeconds: 2e9, progressDeadlineSeconds: 2e9 + 1 } });
    await this.becomes(async () => (await this.readyPods()).length, 2 * replicas);
  }

  observed(type = DEPLOYMENTS) {
    return this.until(`the ${type.kind} to be observed`, async () => {
      const { metadata, status } = await this.get(type);
      return status?.observedGeneration === metadata.generation;
    });
  }

  /** The ReplicaSets by their image. */
  async replicaSets() {
    const sets = await this.list(REPLICA_SETS);
    return Object.fromEntries(sets.map((set) => [set.spec.template.spec.containers[0].image, set]));
  }

  async sizes() {
    return Object.fromEntries(
      Object.entries(await this.replicaSets()).map(([image, { spec }]) => [image, spec.replicas]),
    );
  }

  async readyPods() {
    return (await this.list(PODS)).filter(isReady);
  }

  /** The image tags of the pods that are not terminating, sorted. */
  async tags() {
    const pods = (await this.list(PODS)).filter(({ metadata }) => !metadata.deletionTimestamp);
    return pods.map(tagOf).sort().join();
  }
}
