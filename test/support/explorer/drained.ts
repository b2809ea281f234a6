import { expect } from 'chai';

/** Replays the cluster's changes. Each pod must have left every Service `graceMs` before its deletion began. */
export function expectDrainedBeforeDeletion(run, graceMs, before = Infinity) {
  const [listed, leftAt, deleted] = [new Map(), new Map(), new Set()];
  for (const { object, gone, at } of run.store.changes.filter((change) => change.at < before)) {
    const { name, uid, deletionTimestamp } = object.metadata;
    if (object.kind === 'EndpointSlice') {
      for (const pod of listed.get(name) ?? []) leftAt.set(pod, { at, name });
      const ready = gone ? [] : (object.endpoints ?? []).filter(({ conditions }) => conditions.ready);
      listed.set(
        name,
        ready.map(({ targetRef }) => targetRef.uid),
      );
    }
    if (object.kind !== 'Pod' || !(gone || deletionTimestamp) || deleted.has(uid)) continue;
    deleted.add(uid);
    const services = [...listed].flatMap(([service, pods]) => (pods.includes(uid) ? service : []));
    expect(services, `the Services of ${name} at its deletion, at ${at} ms`).to.deep.equal([]);
    const left = leftAt.get(uid) ?? { at: -Infinity };
    expect(at - left.at, `the time since ${name} left ${left.name}`).to.be.at.least(graceMs);
  }
  return deleted.size;
}
