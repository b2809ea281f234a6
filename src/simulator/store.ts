import type { WorkloadObject } from '../core/api/workload-kinds.js';
import { ApiError } from '../core/objects/api-error.js';
import { applyPatch } from '../core/objects/apply-patch.js';
import { sameJson } from '../core/objects/json.js';
import { DEPLOYMENTS, PODS, type Pod } from '../core/objects/kinds.js';
import { controllerOf } from '../core/objects/metadata.js';
import { sameKind, type Kind, type KubeObject, type ObjectMeta, type ObjectName } from '../core/objects/object.js';
import { isLive } from '../core/objects/pods.js';
import type { Patch, Write } from '../core/objects/write.js';
import { holdStatus } from '../core/workloads/hold.js';
import type { VirtualClock } from './clock.js';
import { withDefaults } from './defaults.js';
import { hasFinished } from './native/pods.js';
import { ObjectMap, type Typed } from './object-map.js';

export interface Change {
  /** The clock's `elapsed`. */
  at: number;
  version: number;
  object: KubeObject;
  previous: KubeObject | undefined;
  gone: boolean;
}

export const FOREGROUND = 'foregroundDeletion';

interface DeleteOptions {
  uid?: string;
  force?: boolean;
  propagation?: 'Background' | 'Foreground';
}

type Stored = KubeObject & { spec?: unknown; status?: unknown };

function isFullyDeleted({ deletionTimestamp, deletionGracePeriodSeconds, finalizers = [] }: ObjectMeta): boolean {
  return deletionTimestamp !== undefined && !deletionGracePeriodSeconds && finalizers.length === 0;
}

function ownerUids({ metadata }: KubeObject): string[] {
  return metadata.ownerReferences?.map(({ uid }) => uid) ?? [];
}

/** The API server. It keeps no managedFields. */
export class Store extends ObjectMap {
  /** Every change so far, oldest first. Watchers remember how far they have read. */
  readonly changes: Change[] = [];
  private readonly byUid = new Map<string | undefined, KubeObject>();

  constructor(readonly clock: VirtualClock) {
    super();
  }

  withUid(uid: string | undefined): KubeObject | undefined {
    return this.byUid.get(uid);
  }

  /** The objects of any kind that name `owner` in their ownerReferences. */
  dependents({ metadata: { uid = '' } }: KubeObject): KubeObject[] {
    return this.kinds.flatMap((each) => each.find(ownerUids, uid));
  }

  controlledBy<T extends KubeObject>({ metadata: { uid = '' } }: KubeObject, type: Typed<T>): T[] {
    return this.find(type, ownerUids, uid).filter((object) => controllerOf(object)?.uid === uid);
  }

  /** The objects that their controller still acts for. */
  listActive<T extends KubeObject>(type: Typed<T>): T[] {
    return this.list(type).filter(isLive);
  }

  write(write: Write): void {
    if (write.verb === 'create') this.create(write.object);
    else if (write.verb === 'patch') this.patch(write.type, write.name, write.patch);
    else
      this.delete(write.type, write.name, {
        uid: write.uid,
        propagation: write.foreground ? 'Foreground' : 'Background',
      });
  }

  create<T extends KubeObject>(object: T): T {
    if (this.get(object, object.metadata))
      throw new ApiError(409, 'AlreadyExists', `${object.kind} ${object.metadata.name} already exists`);
    const creationTimestamp = this.clock.timestamp();
    const metadata = { ...object.metadata, uid: `uid-${this.changes.length + 1}`, generation: 1, creationTimestamp };
    const fresh: T & Stored = { ...withDefaults(object), metadata };
    delete fresh.status;
    return this.commit(fresh);
  }

  patch(type: Kind, name: ObjectName, patch: Patch): void {
    const patched: Stored = applyPatch(this.existing(type, name), patch);
    if (patch.type === 'merge' && patch.subresource) this.setStatus(patched, patched.status);
    else this.update(patched);
  }

  update(object: Stored): void {
    const before = this.current(object);
    const after: Stored = withDefaults(object);
    const { finalizers = [], annotations } = after.metadata;
    if (before.metadata.deletionTimestamp && finalizers.some((each) => !before.metadata.finalizers?.includes(each))) {
      throw new ApiError(422, 'Invalid', 'no new finalizers can be added if the object is being deleted');
    }
    if (sameJson(before.metadata, after.metadata) && sameJson(before.spec, after.spec)) return;
    // A Deployment's annotations count as spec, because its controller copies them to the ReplicaSet.
    const annotated = sameKind(after, DEPLOYMENTS) && !sameJson(before.metadata.annotations ?? {}, annotations ?? {});
    const generation = (before.metadata.generation ?? 0) + (annotated || !sameJson(before.spec, after.spec) ? 1 : 0);
    const updated = { ...after, metadata: { ...after.metadata, generation } };
    this.commit(before.status === undefined ? updated : { ...updated, status: before.status });
  }

  /** A workload's status passes Sluice's webhook. */
  setStatus(object: KubeObject, written: unknown): void {
    const before = this.current(object);
    const status = holdStatus(before as WorkloadObject, written as WorkloadObject['status']) ?? written;
    if (!sameJson(before.status, status)) this.commit({ ...before, status });
  }

  /** A write that starts no new generation: to a type that has no spec, or through a subresource. */
  replace(object: KubeObject): void {
    if (!sameJson(this.current(object), object)) this.commit(object);
  }

  delete(type: Kind, name: ObjectName, options: DeleteOptions = {}): void {
    const object = this.existing(type, name);
    const { metadata } = object;
    if (options.uid && options.uid !== metadata.uid) throw new ApiError(409, 'Conflict', 'the UID precondition failed');
    if (metadata.deletionTimestamp && !options.force) return;
    this.commit({ ...object, metadata: this.deletedMetadata(object, options) });
  }

  protected deletedMetadata(object: KubeObject, { force, propagation }: DeleteOptions): ObjectMeta {
    const pod = sameKind(object, PODS) ? (object as Pod) : undefined;
    const deletionGracePeriodSeconds = pod?.spec.nodeName && !hasFinished(pod) && !force ? 30 : 0;
    const generation = (object.metadata.generation ?? 0) + 1;
    const metadata = {
      ...object.metadata,
      deletionTimestamp: this.clock.timestamp(),
      deletionGracePeriodSeconds,
      generation,
    };
    return propagation === 'Foreground'
      ? { ...metadata, finalizers: [...(metadata.finalizers ?? []), FOREGROUND] }
      : metadata;
  }

  protected existing(type: Kind, name: ObjectName): Stored {
    const object = this.get(type, name);
    if (!object) throw new ApiError(404, 'NotFound', `${type.kind} ${name.name} not found`);
    return object;
  }

  /** The stored object that an update would replace. Throws if the update is based on any other. */
  private current(object: KubeObject): Stored {
    const stored = this.existing(object, object.metadata);
    const { resourceVersion, uid } = object.metadata;
    if (resourceVersion !== stored.metadata.resourceVersion)
      throw new ApiError(409, 'Conflict', 'the object has been modified');
    if (uid !== stored.metadata.uid) throw new ApiError(422, 'Invalid', 'metadata.uid is immutable');
    return stored;
  }

  private commit<T extends KubeObject>(draft: T): T {
    const version = this.changes.length + 1;
    // Node 20 gives every `{ ...object, newField }` a hidden class of its own, which slows each later read of it.
    const metadata = Object.assign({}, draft.metadata, { resourceVersion: String(version) });
    const object = Object.assign({}, draft, { metadata });
    if (object.metadata.finalizers?.length === 0) delete object.metadata.finalizers;
    const gone = isFullyDeleted(object.metadata);
    this.changes.push({ at: this.clock.elapsed, version, object, previous: this.get(object, metadata), gone });
    this.put(object, gone);
    return object;
  }

  protected put(object: KubeObject, gone: boolean): void {
    this.ofKind(object).set(object.metadata, gone ? undefined : object, this.changes.length);
    if (gone) this.byUid.delete(object.metadata.uid);
    else this.byUid.set(object.metadata.uid, object);
  }
}
