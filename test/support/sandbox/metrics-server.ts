import { once } from 'node:events';
import { createServer } from 'node:https';
import { createAuthority, issueServingCertificate } from '../../../src/controller/admission/certificates.js';
import { PODS } from '../../../src/core/objects/kinds.js';
import { resourceType } from '../../../src/core/objects/object.js';
import { until } from '../../../src/sandbox/until.js';
import { requestOf } from '../explorer/simulator/resource-metrics.js';

const GROUP = 'metrics.k8s.io';
const API_VERSION = `${GROUP}/v1beta1`;
const SERVICE = { namespace: 'kube-system', name: 'metrics-server' };
const DISCOVERY = {
  kind: 'APIResourceList',
  groupVersion: API_VERSION,
  resources: [{ name: 'pods', singularName: '', namespaced: true, kind: 'PodMetrics', verbs: ['list'] }],
};

function podMetrics(pod, percent) {
  const { name, namespace, labels } = pod.metadata;
  const containers = pod.spec.containers.map((container) => {
    const used = (resource) => `${Math.round((requestOf(container, resource) * percent) / 100)}m`;
    return { name: container.name, usage: { cpu: used('cpu'), memory: used('memory') } };
  });
  // The autoscaler ignores a pod's CPU until it has been ready for a whole window.
  return { metadata: { name, namespace, labels }, timestamp: new Date().toISOString(), window: '0s', containers };
}

/** Serves the pods of metrics.k8s.io on loopback, with the usage that tests give them. */
export class MetricsServer {
  /** By namespace, `(pod) => number`: a pod's use as a percentage of its request, or undefined for no metrics. */
  usage = new Map();

  constructor(sandbox) {
    this.sandbox = sandbox;
  }

  async start() {
    const certificate = await issueServingCertificate(await createAuthority({ days: 1 }), '127.0.0.1');
    this.server = createServer(certificate, (request, response) =>
      this.answer(new URL(request.url, 'https://127.0.0.1')).then(
        (body) =>
          response.writeHead(body ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
        (error) => response.writeHead(500).end(error.message),
      ),
    );
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    const type = resourceType('apiregistration.k8s.io/v1', 'APIService', 'apiservices');
    const metadata = { name: `v1beta1.${GROUP}` };
    const service = { ...SERVICE, port: this.server.address().port };
    const priorities = { groupPriorityMinimum: 100, versionPriority: 100 };
    const spec = { group: GROUP, version: 'v1beta1', service, insecureSkipTLSVerify: true, ...priorities };
    await this.sandbox.apply([
      {
        apiVersion: 'v1',
        kind: 'Service',
        metadata: SERVICE,
        spec: { type: 'ExternalName', externalName: '127.0.0.1' },
      },
      { apiVersion: type.apiVersion, kind: type.kind, metadata, spec },
    ]);
    await until('the metrics API', () => this.sandbox.client.discover(API_VERSION, 'PodMetrics'));
  }

  stop() {
    this.server?.close().closeAllConnections();
  }

  async answer({ pathname, searchParams }) {
    if (pathname === `/apis/${API_VERSION}`) return DISCOVERY;
    const [, namespace] = /\/namespaces\/([^/]+)\/pods$/.exec(pathname) ?? [];
    if (!namespace) return undefined;
    const labelSelector = searchParams.get('labelSelector') ?? undefined;
    const { items: pods } = await this.sandbox.client.list(PODS, { namespace, labelSelector });
    const items = pods.flatMap((pod) => {
      const percent = pod.status.phase === 'Running' ? this.usage.get(namespace)?.(pod) : undefined;
      return percent === undefined ? [] : podMetrics(pod, percent);
    });
    return { apiVersion: API_VERSION, kind: 'PodMetricsList', items };
  }
}
