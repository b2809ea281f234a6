import { setTimeout as sleep } from 'node:timers/promises';
import { NAMESPACE } from '../cluster.js';
import { Receiver } from '../receiver.js';

/** Long enough for the controller to store the state in which it calls a hook. */
const HOOK_DELAY_MS = 700;
const PASSING = JSON.stringify({ status: 'success', data: { resultType: 'scalar', result: [0, '0'] } });

export const SCRIPTS = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'kruise-rollout-configuration', namespace: NAMESPACE },
  data: {
    'lua.traffic.routing.HTTPRoute.gateway.networking.k8s.io': `
      local backends = obj.data.spec.rules[1].backendRefs
      backends[1].weight = obj.stableWeight
      backends[2] = { name = obj.canaryService, port = 80, weight = obj.canaryWeight }
      return obj.data`,
  },
};

/** What that script returns, for the simulator, which runs no Lua. */
export function scriptResult({ data, stableWeight, canaryService, canaryWeight }) {
  const result = structuredClone(data);
  const backends = result.spec.rules[0].backendRefs;
  backends[0].weight = stableWeight;
  backends[1] = { name: canaryService, port: 80, weight: canaryWeight };
  return result;
}

/** What the recorded Rollouts need besides Kubernetes: a Lua script, and a mock of their hooks and of Prometheus. */
export async function startExternal(sandbox) {
  await sandbox.apply([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } }, SCRIPTS]);
  const receiver = await Receiver.start();
  receiver.answer = ({ path }) => (path === '/api/v1/query' ? [200, PASSING] : sleep(HOOK_DELAY_MS, [200]));
  return { receiver, flags: [`--prometheus-url=${receiver.url}`, `--allowed-hosts=127.0.0.1:${receiver.port}`] };
}
