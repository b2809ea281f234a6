import type { KubeObject, Labels } from '../core/objects/object.js';
import { readPath } from '../core/objects/paths.js';

export interface Target {
  service: string;
  weight: number;
  /** An Istio subset, and its labels if the DestinationRule has it. */
  subset?: { name: string; labels: Labels | undefined };
  /** Whether its share goes to the first target while it has no endpoint. */
  optional?: boolean;
  /** Whether it is a target group, whose pods get requests only once they are registered and healthy. */
  registers?: boolean;
}

export interface ProxyRule {
  route: KubeObject;
  /** Whether only requests with some header or query parameter take it. */
  conditional: boolean;
  targets: Target[];
  /** Where copies go. A weight is the percentage of the rule's requests. */
  mirrors?: Target[];
  /** The Services without whose endpoints the whole rule fails, whatever their weight. */
  required?: string[];
}

export function items(root: unknown, path: string | string[]): unknown[] {
  const value = readPath(root, path);
  return Array.isArray(value) ? value : [];
}

export function text(root: unknown, path: string): string {
  const value = readPath(root, path);
  return typeof value === 'string' ? value : '';
}

/** `omitted` is the weight of a backend that states none. */
export function target(backend: unknown, name: string, omitted: number): Target {
  return { service: text(backend, name), weight: Number(readPath(backend, 'weight') ?? omitted) };
}
