import { isDeepStrictEqual } from 'node:util';
import { VirtualClock } from '../../../src/simulator/clock.js';
import { TestStore } from './simulator/store.js';

const isRecord = (value) => value?.constructor === Object;

/** Makes the change from `before` to `after` in `target`, and leaves its other fields alone. */
export function withChange(target, before, after) {
  if (isDeepStrictEqual(before, after)) return target;
  if (![target, before ?? {}, after ?? {}].every(isRecord)) return after;
  const keys = Object.keys({ ...target, ...after });
  const entries = keys.map((key) => [key, withChange(target[key], before?.[key], after?.[key])]);
  const left = entries.filter(([, value]) => value !== undefined);
  return left.length > 0 || after ? Object.fromEntries(left) : undefined;
}

/** A cluster with no controller, in which only the user writes. It has no pods, since nothing compares them. */
export class Twin {
  store = new TestStore(new VirtualClock());

  /** Plays an edit, unless it is to an object that the user did not create. */
  edit(type, name, change) {
    const draft = structuredClone(this.store.get(type, name));
    if (!draft) return;
    // An edit may count on maps that in the real cluster only the controller has made.
    draft.metadata = { labels: {}, annotations: {}, ...draft.metadata };
    change(draft);
    const { uid, resourceVersion } = this.store.get(type, name).metadata;
    this.store.update({ ...draft, metadata: { ...draft.metadata, uid, resourceVersion } });
  }

  delete(type, name) {
    const inside = ({ metadata }) => type.kind === 'Namespace' && metadata.namespace === name.name;
    for (const object of [this.store.get(type, name) ?? [], this.store.all().filter(inside)].flat())
      this.store.delete(object, object.metadata, { force: true });
  }

  /** The real store as the user has it: what is written through this is played on the twin too. */
  mirror(real) {
    const changing = (type, name, write) => {
      const before = real.get(type, name);
      write();
      const after = real.get(type, name) ?? before;
      this.edit(type, name, (draft) => Object.assign(draft, withChange(draft, before, after)));
    };
    const writes = {
      create: (object) => {
        const created = real.create(object);
        if (!this.store.get(object, object.metadata)) this.store.create(object);
        return created;
      },
      update: (object) => changing(object, object.metadata, () => real.update(object)),
      patch: (type, name, patch) => changing(type, name, () => real.patch(type, name, patch)),
      delete: (type, name, options) => {
        real.delete(type, name, options);
        this.delete(type, name);
      },
      setFinalizersSilently: (object, finalizers) =>
        changing(object, object.metadata, () => real.setFinalizersSilently(object, finalizers)),
    };
    return new Proxy(real, {
      get: (_, key) => writes[key] ?? (typeof real[key] === 'function' ? real[key].bind(real) : real[key]),
    });
  }
}
