import PQueue from 'p-queue';
import { ROLLOUTS } from '../../src/core/api/rollout.js';
import { DAEMON_SETS, STATEFUL_SETS } from '../../src/core/api/workload-kinds.js';
import {
  DEPLOYMENTS,
  HORIZONTAL_POD_AUTOSCALERS,
  HTTP_ROUTES,
  INGRESSES,
  JOBS,
  NAMESPACES,
  PODS,
  SERVICES,
} from '../../src/core/objects/kinds.js';
import { SCENARIO_TIMEOUT_MS, useCluster } from './cluster.js';

/** Traefik stores five route statuses a second, and loads no configuration meanwhile. More at once would make it late. */
const SHARED_WIDTH = 8;

const WORKLOADS = [DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS, JOBS, PODS];
/** What would keep a controller or the proxy busy, with the kinds in an app's manifests. */
const ACTIVE_KINDS = [ROLLOUTS, HORIZONTAL_POD_AUTOSCALERS, ...WORKLOADS, SERVICES, INGRESSES, HTTP_ROUTES];

const deleteNamespace = ({ client, namespace }) => client.delete(NAMESPACES, { name: namespace });

/** Deleting the namespace would take hundreds of requests: two for each kind, again and again until the pods are gone. */
async function deleteActiveObjects(app) {
  const types = new Map(
    [...ACTIVE_KINDS, ...Object.values(app.types)].map((type) => [type.apiVersion + type.kind, type]),
  );
  for (const type of types.values()) {
    const ownerless = (await app.list(type)).filter(({ metadata }) => !metadata.ownerReferences?.length);
    await Promise.allSettled(
      ownerless.map(({ metadata }) => app.client.delete(type, metadata, { propagation: 'Background' })),
    );
  }
}

/**
 * Returns an `it` whose tests run up to `width` at a time, each with an app of its own.
 * A release is mostly waiting, so this is what lets the suite fit CI.
 */
export function sideBySide(suite, cluster, width, remove = deleteNamespace) {
  const scenarios = [];
  const play = async ({ options, body }) => {
    const app = cluster.app(options);
    try {
      await app.install();
      await body(app);
      app.expectNoErrorLogged();
    } catch (error) {
      error.message += `\n${app.transcript()}`;
      throw error;
    } finally {
      await app.stopLoads();
      for (const informer of [app.census?.informer, ...app.informers]) informer?.stop();
      // Otherwise its pods would keep their addresses, and slow the proxy down for the scenarios that follow.
      await remove(app).catch(() => undefined);
    }
  };
  suite.beforeAll(() => {
    const queue = new PQueue({ concurrency: width });
    for (const scenario of scenarios.filter(({ test }) => test.fullTitle().includes(process.env.ONLY ?? ''))) {
      scenario.result = queue.add(() => play(scenario));
      // A failure is reported when mocha reaches the scenario's test. Until then it must not count as unhandled.
      scenario.result.catch(() => undefined);
    }
  });
  return (title, options, body) => {
    const scenario = { options, body };
    scenario.test = it(title, async function () {
      if (!scenario.result) this.skip();
      await scenario.result;
    });
    scenarios.push(scenario);
  };
}

/** `npm test` runs a scenario only if it is in the cross-section, and `npm run test:matrix` in any case. */
export function inMatrix(scenario, inCrossSection = false) {
  return inCrossSection || process.env.MATRIX === 'all' ? scenario : () => undefined;
}

let shared;

/**
 * One cluster, and one queue of scenarios, for every file of this process that asks for it: each start of a cluster
 * costs as much as several scenarios. Their tests must leave the controller running and the proxy's lag as it is.
 */
export function useSharedCluster(suite, { crds = [], objects = [] } = {}) {
  if (!shared) {
    const cluster = useCluster(suite.parent);
    shared = { cluster, scenario: sideBySide(suite.parent, cluster, SHARED_WIDTH, deleteActiveObjects) };
  }
  suite.timeout(SCENARIO_TIMEOUT_MS);
  const isNew = ({ metadata }) => !shared.cluster.crds.some((each) => each.metadata.name === metadata.name);
  shared.cluster.crds.push(...crds.filter(isNew));
  shared.cluster.objects.push(...objects);
  return shared;
}
