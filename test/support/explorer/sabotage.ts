import { expect } from 'chai';
import { applyPatch } from '../../../src/core/objects/apply-patch.js';
import { edit } from '../../../src/core/objects/write.js';
import { play } from './explore.js';
import { withChange } from './twin.js';

// Ways to make the controller wrong from outside. Each gives a `wrap` for a scenario's options, and serves one run.

/**
 * Stores `distort` of every object of this kind that the controller writes, and shows the controller what it meant to
 * write. It would otherwise repair the damage, and so would not be wrong.
 */
export function distorting(kind, distort) {
  const written = new Map();
  const asMeant = (object) => {
    const last = object?.kind === kind ? written.get(object.metadata.name) : undefined;
    return last ? withChange(object, last.stored, last.meant) : object;
  };
  return (cluster) => {
    const write = async (request) => {
      const { verb, type, name, patch } = request;
      if (type.kind !== kind || verb === 'delete') return cluster.write(request);
      const real = cluster.get(type, name);
      const meant = verb === 'create' ? request.object : applyPatch(asMeant(real), patch);
      const stored = structuredClone(meant);
      distort(stored);
      const distorted =
        verb === 'create'
          ? { ...request, object: stored }
          : edit(type, real, (draft) => Object.assign(draft, stored), patch.subresource);
      if (distorted) await cluster.write(distorted);
      written.set(name.name, { meant, stored });
    };
    return Object.assign(Object.create(cluster), {
      write,
      get: (...args) => asMeant(cluster.get(...args)),
      find: (...args) => cluster.find(...args).map(asMeant),
      list: async (...args) => (await cluster.list(...args)).map(asMeant),
    });
  };
}

/** Makes one write more, straight after the first of the controller's for which `extra` gives one. */
export function adding(extra) {
  let added;
  return (cluster) => {
    const write = async (request) => {
      await cluster.write(request);
      if (added) return;
      added = extra(request, cluster);
      if (added) await cluster.write(added);
    };
    return Object.assign(Object.create(cluster), { write });
  };
}

/** Requires that the oracle of `promise` rejects a run, in words that match `detail`. */
export function catches(promise, title, detail, options, script) {
  it(title, async () => {
    const { broken = [], message } = await play({ options, script }).then(
      () => expect.fail('no oracle found anything'),
      (error) => error,
    );
    expect(broken.find((each) => each.promise === promise)?.detail ?? `nothing, but ${message}`).to.match(detail);
  });
}
