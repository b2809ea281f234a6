import { memoized } from '../../../src/core/objects/memo.js';
import { ROLLOUT_KIND } from '../../../src/core/reconcile/rollouts.js';
import { TRAFFIC_ROUTING_KIND } from '../../../src/core/reconcile/traffic-routings.js';

const KINDS = [ROLLOUT_KIND, TRAFFIC_ROUTING_KIND];
const MAX_SHARED_OBJECTS = 10_000;

/**
 * The runs of one scenario are the same up to their fault, and often again after it, so most decisions repeat.
 * A decision depends only on its object, the time, the settings, the process's state and what its reads return. This
 * remembers decisions by all of these. Every read is still made, exactly once, and so is every write and every check.
 *
 * It is a tree. A node is either `{ decided }`, or `{ method, args, next }`: the read that the decision makes next,
 * and a node for each result that this read has had.
 */
class DecisionCache {
  roots = new Map();
  idsByJson = new Map();
  ids = new WeakMap();
  lastId = 0;

  /** Equal for objects that have the same JSON. */
  idOf(object) {
    let id = this.ids.get(object);
    if (id === undefined) {
      // Versions of one object share most of these parts, which are then read only once.
      const { spec, status } = object;
      const json = spec
        ? `${this.keyOf(spec)} ${this.keyOf(status)} ${JSON.stringify({ ...object, spec: 0, status: 0 })}`
        : JSON.stringify(object);
      id = this.idsByJson.get(json) ?? ++this.lastId;
      this.idsByJson.set(json, id);
      this.ids.set(object, id);
    }
    return id;
  }

  keyOf(value) {
    if (typeof value !== 'object' || value === null) return value;
    if (!(Symbol.iterator in value)) return this.idOf(value);
    let key = '[';
    for (const item of value) key += `${this.keyOf(item)},`;
    return `${key}]`;
  }

  presetsId = memoized((presets) => this.idOf([...presets]));

  /** The reconcile loop compares timers by identity, so an equal one will not do. */
  timerKey(timer) {
    if (!this.ids.has(timer)) this.ids.set(timer, ++this.lastId);
    return this.ids.get(timer);
  }

  rootKey({ clock, external, keepHeld }, object, state) {
    const { wall, uptime } = clock.now();
    let key = `${this.idOf(object)} ${wall.toMillis()} ${uptime.toMillis()} ${keepHeld} ${external && this.presetsId(external.presets)} ${this.keyOf(external?.sources)}`;
    for (const [resource, timer] of state.timers) key += ` ${resource}=${this.timerKey(timer)}`;
    for (const field in state) if (field !== 'timers') key += ` ${this.keyOf(state[field])}`;
    return key;
  }

  async decide(decide, ports, object, state) {
    const { cluster } = ports;
    if (cluster.scripts) return decide(ports, object, state);
    const rootKey = this.rootKey(ports, object, state);
    const results = [];
    let node = this.roots.get(rootKey);
    while (node?.method) {
      let result = cluster[node.method](...node.args);
      results.push(result);
      try {
        if (result instanceof Promise) result = await result;
        node = node.next.get(this.keyOf(result));
      } catch {
        // The decision gets the rejected promise below.
        node = undefined;
      }
    }
    if (node) return node.decided;

    const reads = [];
    const recorded =
      (method) =>
      (...args) => {
        const result = reads.length < results.length ? results[reads.length] : cluster[method](...args);
        reads.push({ method, args, result });
        return result;
      };
    const recording = new Proxy(cluster, {
      get: (_, name) => (typeof cluster[name] === 'function' ? recorded(name) : cluster[name]),
    });
    const decided = await decide({ ...ports, cluster: recording }, object, state);
    await this.remember(rootKey, reads, decided);
    return decided;
  }

  /** A decision that met a failed read is not remembered. */
  async remember(rootKey, reads, decided) {
    let [nodes, key] = [this.roots, rootKey];
    for (const { method, args, result } of reads) {
      if (!nodes.has(key)) nodes.set(key, { method, args, next: new Map() });
      nodes = nodes.get(key).next;
      try {
        key = this.keyOf(result instanceof Promise ? await result : result);
      } catch {
        return;
      }
    }
    nodes.set(key, { decided });
  }
}

let shared = new DecisionCache();

/** Neighbouring scenarios often begin alike, so they share a cache, which is replaced once it is large. */
export function withSharedDecisionCache(work) {
  if (shared.lastId > MAX_SHARED_OBJECTS) shared = new DecisionCache();
  return withDecisionCache(work, shared);
}

/** Runs `work` with one cache of decisions. All its runs must have the same controller code. */
export async function withDecisionCache(work, cache = new DecisionCache()) {
  const originals = KINDS.map(({ decide }) => decide);
  for (const kind of KINDS) kind.decide = cache.decide.bind(cache, kind.decide.bind(kind));
  try {
    return await work();
  } finally {
    for (const [index, kind] of KINDS.entries()) kind.decide = originals[index];
  }
}
