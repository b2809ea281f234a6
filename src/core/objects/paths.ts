import { isRecord } from './json.js';

/** Keys, or keys joined by dots. */
export type Path = string | string[];

function keysOf(path: Path): string[] {
  return typeof path === 'string' ? path.split('.') : path;
}

export function startsWith(path: string[], prefix: string[]): boolean {
  return prefix.every((key, index) => path[index] === key);
}

export function readPath(root: unknown, path: Path): unknown {
  let value = root;
  for (const key of keysOf(path)) value = isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  return value;
}

/** Sets a value, making its parents. Removing one also removes the parents that it leaves empty. */
export function writePath(root: object, path: Path, value: unknown): void {
  const [key = '', ...rest] = keysOf(path);
  let next = value;
  if (rest.length > 0) {
    const found = readPath(root, [key]);
    const child = isRecord(found) ? found : {};
    writePath(child, rest, value);
    next = Object.keys(child).length > 0 ? child : undefined;
  }
  if (next === undefined) Reflect.deleteProperty(root, key);
  else Reflect.set(root, key, next);
}
