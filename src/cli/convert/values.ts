import { digest, nonEmpty } from '../../core/objects/json.js';
import type { Json } from './objects.js';

/** What the administrator must give Sluice's chart, for the converted Rollouts to be admitted. */
export class Values {
  private readonly sources = new Map<string, { settings: Json; namespaces: Set<string | undefined> }>();
  private readonly allowedHosts = new Set<string>();
  private readonly secretNames = new Set<string>();

  /** The name depends on the settings alone, so that separate runs agree on it. */
  addSource(type: string, settings: Json, namespace: string | undefined): string {
    const name = `${type}-${digest(settings, 6)}`;
    this.admit(name, { type, ...settings }, [namespace]);
    return name;
  }

  allowHost(host: string): void {
    this.allowedHosts.add(host);
  }

  allowSecret(name: string): void {
    this.secretNames.add(name);
  }

  addAll({ sources, allowedHosts, secretNames }: Values): void {
    for (const [name, { settings, namespaces }] of sources) this.admit(name, settings, namespaces);
    for (const host of allowedHosts) this.allowHost(host);
    for (const name of secretNames) this.allowSecret(name);
  }

  /** Undefined if nothing is needed. */
  forChart(): Json | undefined {
    const sources = [...this.sources].map(([name, { settings, namespaces }]): [string, Json] => [
      name,
      { ...settings, namespaces: namespaces.has(undefined) ? undefined : [...namespaces] },
    ]);
    const [allowedHosts, secretNames] = [nonEmpty([...this.allowedHosts]), nonEmpty([...this.secretNames])];
    const values = {
      sources: nonEmpty(sources) && Object.fromEntries(sources),
      hooks: (allowedHosts ?? secretNames) && { allowedHosts, secretNames },
    };
    return (values.sources ?? values.hooks) && values;
  }

  private admit(name: string, settings: Json, namespaces: Iterable<string | undefined>): void {
    const source = this.sources.get(name) ?? { settings, namespaces: new Set() };
    for (const namespace of namespaces) source.namespaces.add(namespace);
    this.sources.set(name, source);
  }
}
