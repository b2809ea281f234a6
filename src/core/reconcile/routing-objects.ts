import { ORIGIN } from '../api/keys.js';
import type { Rollout } from '../api/rollout.js';
import { fault, type Wait } from '../effects/outcome.js';
import { hasCode } from '../objects/api-error.js';
import { ENDPOINT_SLICES, SERVICES } from '../objects/kinds.js';
import { byName, resourceId } from '../objects/names.js';
import { typeKey, type KubeObject, type ResourceType } from '../objects/object.js';
import type { ProcessState } from '../release/decision.js';
import type { RoutingObjects } from '../traffic/provider.js';
import { mayUseScript, routeRefs, type RouteRef } from '../traffic/registry.js';
import type { ScriptSources } from '../traffic/scripts.js';
import type { Cache, Cluster } from './ports.js';
import { keyTo, labelKey } from './relations.js';

/** A label alone can reach a user's object by being copied; our annotation marks what we made. */
export function createdBy<T extends KubeObject>(cache: Cache, type: ResourceType<T>, rollout: Rollout): T[] {
  return byName(cache.find(type, labelKey(rollout.metadata)).filter(({ metadata }) => metadata.annotations?.[ORIGIN]));
}

export async function scriptsFor(cluster: Cluster, rollout: Rollout): Promise<ScriptSources> {
  return (routeRefs(rollout).some(mayUseScript) ? await cluster.scripts?.sources() : undefined) ?? {};
}

async function watch(cluster: Cluster, ref: RouteRef): Promise<ResourceType | Wait | undefined> {
  try {
    return await cluster.watch(ref);
  } catch (error) {
    if (!hasCode(error, 403)) throw error;
    return fault(
      'RouteUnreadable',
      resourceId(ref, ref.name),
      `the controller may not read ${ref.kind}: ${error.message}`,
    );
  }
}

/** `watched` is false while a kind cannot be watched, so that no event would tell of its objects. */
export async function readRouting(
  cluster: Cluster,
  rollout: Rollout,
  answers: ProcessState['answers'],
): Promise<{ routing: RoutingObjects; watched: boolean }> {
  const { namespace } = rollout.metadata;
  const types = new Map<string, ResourceType | Wait | undefined>();
  for (const ref of routeRefs(rollout)) types.set(typeKey(ref), await watch(cluster, ref));
  const routing: RoutingObjects = {
    typeOf: (kind) => types.get(typeKey(kind)),
    get: (type, name) => cluster.get(type, { namespace, name }),
    created: (type) => createdBy(cluster, type, rollout),
    slicesOf: ({ metadata }) => cluster.find(ENDPOINT_SLICES, keyTo(SERVICES, metadata)),
    scripts: await scriptsFor(cluster, rollout),
    resultOf: (id) => {
      const answer = answers.get(id);
      return answer?.kind === 'script' ? answer.result : undefined;
    },
  };
  return { routing, watched: [...types.values()].every((type) => type && 'plural' in type) };
}
