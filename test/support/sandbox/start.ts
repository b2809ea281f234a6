import {
  CONTROLLER_USER,
  CONTROLLERS,
  surroundingsIn,
  untilElected,
  untilServing,
} from '../../../src/sandbox/control-plane.js';
import { PodServer } from '../../../src/sandbox/pod-server.js';
import { startSandbox } from '../../../src/sandbox/sandbox.js';
import { auditLogAt, auditPolicy } from './audit.js';
import { DelayQueue } from './delay-queue.js';
import { GrpcPodServer } from './grpc-pod-server.js';
import { annotation, TestKubelet } from './kubelet.js';
import { MetricsServer } from './metrics-server.js';
import { TimedPodServer } from './timed-pod-server.js';

const AUDIT_LOG = 'audit.log';

/** The autoscaler's round is 15 s by default, and it waits five minutes before it scales down. */
const CONTROLLER_MANAGER_FLAGS = {
  controllers: `${CONTROLLERS},horizontalpodautoscaling,disruption,resourcequota,ttl-after-finished`,
  'horizontal-pod-autoscaler-sync-period': '2s',
  'horizontal-pod-autoscaler-downscale-stabilization': '6s',
};

function auditFlags(supervisor) {
  return {
    'audit-policy-file': supervisor.write('audit-policy.json', JSON.stringify(auditPolicy(CONTROLLER_USER))),
    'audit-log-path': supervisor.write(AUDIT_LOG, ''),
    'audit-log-maxsize': 10_000,
  };
}

function serverFor(pod) {
  if (pod.spec.containers[0].ports?.[0]?.name === 'grpc') return new GrpcPodServer(pod);
  return annotation(pod, 'delay-seconds') ? new TimedPodServer(pod) : new PodServer(pod);
}

function running(supervisor, program) {
  return [...supervisor.live].find(({ name }) => name === program);
}

/** Takes the API server and etcd down, and brings them back with their data and ports once `outage` resolves. */
async function restartControlPlane({ supervisor, kubeconfig }, outage) {
  const respawn = ({ name, child }) =>
    supervisor.spawn(name, child.spawnfile, child.spawnargs.slice(1), surroundingsIn(supervisor));
  const [apiServer, etcd] = [running(supervisor, 'kube-apiserver'), running(supervisor, 'etcd')];
  await apiServer.kill('SIGKILL');
  await etcd.kill('SIGTERM');
  await outage();
  await untilElected(respawn(etcd));
  await untilServing(respawn(apiServer), kubeconfig);
}

/**
 * A sandbox with what only tests need: autoscalers, budgets and quotas, an audit log, pods that exit, are slow or speak
 * gRPC, a lag that can change and outages. `ignoresPod` selects the pods that the caller runs itself. `withoutProxy`
 * stops Traefik once the sandbox is up, for benchmarks with more routes than it can follow.
 */
export async function startTestSandbox(options) {
  const { tools, crds, proxyLagMs, withoutProxy = false, ignoresPod = () => false, kubelet = TestKubelet } = options;
  const events = new DelayQueue();
  events.setLag(proxyLagMs);
  const sandbox = await startSandbox({
    tools,
    crds,
    delayEvent: (deliver) => events.push(deliver),
    apiServerFlags: auditFlags,
    controllerManagerFlags: CONTROLLER_MANAGER_FLAGS,
    // Traefik can serve its own kinds only if their CRDs are there.
    proxyProviders: crds.some(({ metadata }) => metadata.name.endsWith('.traefik.io')) ? ['kubernetesCRD'] : [],
    serverFor: (pod) => (ignoresPod(pod) ? undefined : serverFor(pod)),
    kubelet,
  });
  const { supervisor } = sandbox;
  if (withoutProxy) await running(supervisor, 'traefik').kill('SIGKILL');
  const metrics = new MetricsServer(sandbox);
  const stop = () => sandbox.stop().finally(() => metrics.stop());
  await metrics.start().catch(async (error) => {
    await stop();
    throw error;
  });
  return {
    ...sandbox,
    stop,
    tools,
    /** `usage` gives a pod's use as a percentage of its request, or undefined if it has no metrics. */
    setUsage: (namespace, usage) => metrics.usage.set(namespace, usage),
    directory: supervisor.directory,
    setProxyLag: (ms) => events.setLag(ms),
    spawn: (name, command, args, env) => supervisor.spawn(name, command, args, { env }),
    restartControlPlane: (outage) => restartControlPlane(sandbox, outage),
    /** The completed requests of the user `sluice` and of ServiceAccounts, watches excepted. */
    auditLog: auditLogAt(supervisor.path(AUDIT_LOG)),
  };
}
