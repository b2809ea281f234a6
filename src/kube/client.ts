import { ApiError, unlessCode } from '../core/objects/api-error.js';
import { sameKind, type KubeObject, type ObjectName, type ResourceType } from '../core/objects/object.js';
import type { ApiRequest, Transport } from './transport.js';

export const PAGE_SIZE = 500;
/** What the API server may answer a deletion with, in place of the object. */
const STATUS = { apiVersion: 'v1', kind: 'Status' };

const PATCH_CONTENT_TYPES = {
  json: 'application/json-patch+json',
  merge: 'application/merge-patch+json',
  apply: 'application/apply-patch+yaml',
};

export interface Scope {
  /** Unset for all namespaces. */
  namespace?: string;
  fieldSelector?: string;
  labelSelector?: string;
}

export interface ObjectList<T> {
  items: T[];
  resourceVersion: string;
}

export interface Patch {
  type: 'json' | 'merge' | 'apply';
  body: unknown;
  subresource?: 'status';
  force?: boolean;
  fieldManager?: string;
}

export interface DeleteOptions {
  uid?: string;
  propagation?: 'Background' | 'Foreground' | 'Orphan';
  gracePeriodSeconds?: number;
}

/** A request that has ended, for metrics. */
export interface Exchange {
  verb: string;
  resource: string;
  /** `2xx`, the code of a refusal, or `none` if no answer came. */
  code: string;
  seconds: number;
}

/** Applies to every request but watches. */
export interface RequestPolicy extends Pick<ApiRequest, 'guard' | 'timeoutMs' | 'waitsForLogin'> {
  onExchange?: (exchange: Exchange) => void;
}

/** A bookmark's object holds nothing but its resourceVersion. */
export interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: T;
}

interface WatchFailure {
  type: 'ERROR';
  object: { code?: number; reason?: string; message?: string };
}

interface Page<T> {
  items: T[] | null;
  metadata: { resourceVersion: string; continue?: string; remainingItemCount?: number };
}

interface ApiGroupList {
  groups: { versions: { groupVersion: string }[] }[];
}

interface ApiResourceList {
  resources: { name: string; kind: string; namespaced: boolean }[];
}

export class KubeClient {
  constructor(
    private readonly transport: Transport,
    private readonly fieldManager: string,
    private readonly policy: RequestPolicy = {},
  ) {}

  /** A client on the same connections, with `policy` added to this one's. A new timeout covers a login, unless it says otherwise. */
  with(policy: RequestPolicy): KubeClient {
    const waitsForLogin = policy.timeoutMs === undefined && this.policy.waitsForLogin;
    return new KubeClient(this.transport, this.fieldManager, { ...this.policy, waitsForLogin, ...policy });
  }

  /** Aborts when the kubeconfig changes: resourceVersions read until then may mean nothing afterwards. */
  get connectionEnded(): AbortSignal {
    return this.transport.connectionEnded;
  }

  async get<T extends KubeObject>(type: ResourceType<T>, name: ObjectName): Promise<T | undefined> {
    return unlessCode(404, this.#request<T>('get', type.plural, { method: 'GET', path: objectPath(type, name) }));
  }

  /** The server's estimate of how many objects there are, and the version that a list would have now. */
  async count(type: ResourceType, namespace: string | undefined): Promise<{ count: number; resourceVersion: string }> {
    const path = withQuery(collectionPath(type, namespace), { limit: 1 });
    const { items, metadata } = await this.#request<Page<KubeObject>>('list', type.plural, { method: 'GET', path });
    return {
      count: (items?.length ?? 0) + (metadata.remainingItemCount ?? 0),
      resourceVersion: metadata.resourceVersion,
    };
  }

  /** `select` may trim an object or leave it out. It runs on each page, so the whole list is never in memory. */
  async list<T extends KubeObject>(
    type: ResourceType<T>,
    { namespace, labelSelector, fieldSelector }: Scope = {},
    select: (object: T) => T | undefined = (object) => object,
  ): Promise<ObjectList<T>> {
    const { apiVersion, kind } = type;
    const items: T[] = [];
    let token: string | undefined;
    for (;;) {
      const query = { limit: PAGE_SIZE, labelSelector, fieldSelector, continue: token };
      const path = withQuery(collectionPath(type, namespace), query);
      const page = await this.#request<Page<T>>('list', type.plural, { method: 'GET', path });
      items.push(...(page.items ?? []).flatMap((item) => select({ ...item, apiVersion, kind }) ?? []));
      token = page.metadata.continue;
      if (!token) return { items, resourceVersion: page.metadata.resourceVersion };
    }
  }

  async create<T extends KubeObject>(type: ResourceType<T>, object: T, options: { dryRun?: boolean } = {}): Promise<T> {
    const query = { fieldManager: this.fieldManager, dryRun: options.dryRun ? 'All' : undefined };
    const path = withQuery(collectionPath(type, object.metadata.namespace), query);
    return this.#request('create', type.plural, { method: 'POST', path, body: object });
  }

  async patch<T extends KubeObject>(type: ResourceType<T>, name: ObjectName, patch: Patch): Promise<T> {
    const path = withQuery(objectPath(type, name) + (patch.subresource ? `/${patch.subresource}` : ''), {
      fieldManager: patch.fieldManager ?? this.fieldManager,
      force: patch.type === 'apply' ? patch.force : undefined,
    });
    const contentType = PATCH_CONTENT_TYPES[patch.type];
    return this.#request('patch', type.plural, { method: 'PATCH', path, body: patch.body, contentType });
  }

  /** Resolves to the object if a finalizer or a grace period keeps it, and to undefined if it is gone. */
  async delete<T extends KubeObject>(
    type: ResourceType<T>,
    name: ObjectName,
    options: DeleteOptions = {},
  ): Promise<T | undefined> {
    const body = {
      propagationPolicy: options.propagation ?? 'Background',
      gracePeriodSeconds: options.gracePeriodSeconds,
      preconditions: options.uid === undefined ? undefined : { uid: options.uid },
    };
    const answer = await this.#request<T>('delete', type.plural, {
      method: 'DELETE',
      path: objectPath(type, name),
      body,
    });
    return !sameKind(answer, STATUS) && stillExists(answer) ? answer : undefined;
  }

  /** Resolves when the server ends the watch, and rejects if it fails to do so in time. */
  async watch<T extends KubeObject>(
    type: ResourceType<T>,
    options: Scope & { resourceVersion: string; timeoutSeconds: number; signal?: AbortSignal },
    onEvent: (event: WatchEvent<T>) => void,
  ): Promise<void> {
    const { namespace, fieldSelector, labelSelector, resourceVersion, timeoutSeconds, signal } = options;
    const query = { fieldSelector, labelSelector, resourceVersion, timeoutSeconds };
    const path = withQuery(collectionPath(type, namespace), { watch: true, allowWatchBookmarks: true, ...query });
    await this.transport.stream({ method: 'GET', path, timeoutMs: timeoutSeconds * 1250, signal }, (value) => {
      const event = value as WatchEvent<T> | WatchFailure;
      if (event.type === 'ERROR') {
        const { code = 500, reason = '', message = 'the watch failed' } = event.object;
        throw new ApiError(code, reason, message);
      }
      onEvent(event);
    });
  }

  /** Asks the server for a kind's plural and scope. Undefined if it serves no such kind. */
  async discover(apiVersion: string, kind: string): Promise<(ResourceType & { namespaced: boolean }) | undefined> {
    const request = { method: 'GET', path: groupPath(apiVersion) };
    const group = await unlessCode(404, this.#request<ApiResourceList>('get', 'discovery', request));
    const found = group?.resources.find((resource) => resource.kind === kind && !resource.name.includes('/'));
    return found && { apiVersion, kind, plural: found.name, namespaced: found.namespaced };
  }

  /** Every group and version that the server has, as in "apps/v1". */
  async apiVersions(): Promise<string[]> {
    const { groups } = await this.#request<ApiGroupList>('get', 'discovery', { method: 'GET', path: '/apis' });
    return groups.flatMap(({ versions }) => versions.map(({ groupVersion }) => groupVersion));
  }

  close(): void {
    this.transport.close();
  }

  async #request<R>(verb: string, resource: string, request: ApiRequest): Promise<R> {
    const { onExchange, ...limits } = this.policy;
    const began = performance.now();
    let code = '2xx';
    try {
      return (await this.transport.request({ ...request, ...limits })) as R;
    } catch (error) {
      code = error instanceof ApiError ? String(error.code) : 'none';
      throw error;
    } finally {
      onExchange?.({ verb, resource, code, seconds: (performance.now() - began) / 1000 });
    }
  }
}

/** A pod deleted with no grace comes back with a deletionTimestamp although it is gone. */
function stillExists({ metadata }: KubeObject): boolean {
  if (metadata.deletionTimestamp === undefined) return false;
  return metadata.deletionGracePeriodSeconds !== 0 || (metadata.finalizers ?? []).length > 0;
}

function groupPath(apiVersion: string): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion.split('/').map(segment).join('/')}`;
}

function collectionPath(type: ResourceType, namespace?: string): string {
  const scope = namespace === undefined ? '' : `/namespaces/${segment(namespace)}`;
  return `${groupPath(type.apiVersion)}${scope}/${segment(type.plural)}`;
}

function objectPath(type: ResourceType, { name, namespace }: ObjectName): string {
  return `${collectionPath(type, namespace)}/${segment(name)}`;
}

function segment(value: string): string {
  // Encoding leaves these as they are, and they would address the whole collection or its parent.
  if (!value || value === '.' || value === '..') throw new Error(`"${value}" is not a valid name`);
  return encodeURIComponent(value);
}

function withQuery(path: string, query: Record<string, string | number | boolean | undefined>): string {
  const parameters = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) if (value !== undefined) parameters.set(key, String(value));
  return `${path}?${parameters.toString()}`;
}
