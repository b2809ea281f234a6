import { ApiError } from '../core/objects/api-error.js';
import { sameJson } from '../core/objects/json.js';
import { NAMESPACES } from '../core/objects/kinds.js';
import type { KubeObject, ObjectMeta, ObjectName, ResourceType } from '../core/objects/object.js';
import type { Patch, Write } from '../core/objects/write.js';
import type { VirtualClock } from './clock.js';
import { withDefaults } from './defaults.js';
import { ObjectMap, type TypeId } from './object-map.js';
import { applyPatch } from './patch.js';

export type Propagation = 'Background' | 'Foreground' | 'Orphan';

export const FOREGROUND = 'foregroundDeletion';
export const ORPHAN = 'orphan';

export interface Change {
  at: number;
  version: number;
  object: KubeObject;
  gone: boolean;
}

type Stored = KubeObject & { spec?: unknown; status?: unknown };

const GC_FINALIZERS = { Background: [], Foreground: [FOREGROUND], Orphan: [ORPHAN] };

function isFinal({ deletionTimestamp, deletionGracePeriodSeconds, finalizers = [] }: ObjectMeta): boolean {
  return deletionTimestamp !== undefined && !deletionGracePeriodSeconds && finalizers.length === 0;
}

/** The API server. Its objects are never changed in place, so they can be shared. It keeps no managedFields. */
export class Store {
  readonly changes: Change[] = [];
  private readonly objects = new ObjectMap<KubeObject>();

  constructor(private readonly clock: VirtualClock) {}

  get<T extends KubeObject>(type: ResourceType<T>, name: ObjectName): T | undefined {
    return this.objects.get(type, name) as T | undefined;
  }

  list<T extends KubeObject>(type: ResourceType<T>): T[] {
    return this.objects.ofType(type) as T[];
  }

  all(): KubeObject[] {
    return this.objects.all();
  }

  write(write: Write): void {
    if (write.verb === 'create') this.create(write.object);
    else if (write.verb === 'patch') this.patch(write.type, write.name, write.patch);
    else this.delete(write.type, write.name, { uid: write.uid });
  }

  create<T extends KubeObject>(object: T): T {
    const { name, namespace } = object.metadata;
    if (this.objects.get(object, object.metadata))
      throw new ApiError(409, 'AlreadyExists', `${object.kind} ${name} already exists`);
    if (namespace && this.get(NAMESPACES, { name: namespace })?.metadata.deletionTimestamp) {
      throw new ApiError(403, 'Forbidden', `namespace ${namespace} is being terminated`);
    }
    const creationTimestamp = this.clock.timestamp();
    const metadata = { ...object.metadata, uid: `uid-${this.changes.length + 1}`, generation: 1, creationTimestamp };
    const fresh: T & Stored = { ...withDefaults(object), metadata };
    delete fresh.status;
    return this.commit(fresh);
  }

  patch(type: TypeId, name: ObjectName, patch: Patch): void {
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
    const annotated = after.kind === 'Deployment' && !sameJson(before.metadata.annotations ?? {}, annotations ?? {});
    const generation = (before.metadata.generation ?? 0) + (annotated || !sameJson(before.spec, after.spec) ? 1 : 0);
    this.commit({
      ...after,
      metadata: { ...after.metadata, generation },
      ...(before.status !== undefined && { status: before.status }),
    });
  }

  setStatus(object: KubeObject, status: unknown): void {
    const before = this.current(object);
    if (!sameJson(before.status, status)) this.commit({ ...before, status });
  }

  /** For the types that have neither spec nor status. */
  replace(object: KubeObject): void {
    if (!sameJson(this.current(object), object)) this.commit(object);
  }

  delete(
    type: TypeId,
    name: ObjectName,
    options: { uid?: string; propagation?: Propagation; force?: boolean } = {},
  ): void {
    const object = this.existing(type, name);
    const { metadata } = object;
    if (options.uid && options.uid !== metadata.uid) throw new ApiError(409, 'Conflict', 'the UID precondition failed');
    if (metadata.deletionTimestamp && !options.force) return;
    const finalizers = [...(metadata.finalizers ?? []), ...GC_FINALIZERS[options.propagation ?? 'Background']];
    const lingers = (type.kind === 'Pod' || type.kind === NAMESPACES.kind) && !options.force;
    const deleted = { deletionTimestamp: this.clock.timestamp(), deletionGracePeriodSeconds: lingers ? 30 : 0 };
    const generation = (metadata.generation ?? 0) + 1;
    this.commit({
      ...object,
      metadata: { ...metadata, ...deleted, generation, ...(finalizers.length > 0 && { finalizers }) },
    });
  }

  /** Changes the finalizers with no new resourceVersion and no watch event, as real servers have been seen to. */
  setFinalizersSilently(object: KubeObject, finalizers: string[]): void {
    const stored = this.existing(object, object.metadata);
    this.objects.set(stored, stored.metadata, { ...stored, metadata: { ...stored.metadata, finalizers } });
  }

  private existing(type: TypeId, name: ObjectName): Stored {
    const object = this.objects.get(type, name);
    if (!object) throw new ApiError(404, 'NotFound', `${type.kind} ${name.name} not found`);
    return object;
  }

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
    const object = { ...draft, metadata: { ...draft.metadata, resourceVersion: String(version) } };
    if (object.metadata.finalizers?.length === 0) delete object.metadata.finalizers;
    const gone = isFinal(object.metadata);
    this.objects.set(object, object.metadata, gone ? undefined : object);
    this.changes.push({ at: this.clock.elapsed, version, object, gone });
    return object;
  }
}
