import { toDotPath } from 'zod/v4/core';
import { isRecord } from '../../core/objects/json.js';
import type { Labels } from '../../core/objects/object.js';
import { cutAt } from '../../core/objects/text.js';
import type { Manifest, Path } from '../common/manifests/manifests.js';

export const MAX_INT = 2 ** 31 - 1;
const MAX_ITEMS = 200;
const UNIT_SECONDS: Record<string, number> = { ms: 0.001, s: 1, m: 60, min: 60, h: 3600 };

/** Why a field, and with it a check or a whole object, cannot be converted. The message follows the field's name. */
export class Unconvertible extends Error {
  constructor(
    readonly field: Field,
    cause: string,
  ) {
    super(cause);
  }
}

export function attempt<T>(convert: () => T): T | Unconvertible {
  try {
    return convert();
  } catch (error) {
    if (error instanceof Unconvertible) return error;
    throw error;
  }
}

export function quoted(text: string): string {
  return JSON.stringify(cutAt(100, text));
}

/** Takes a number of seconds, or a duration such as `1m30s`, and rounds it up. */
export function secondsIn(text: string): number | undefined {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  const parts = [...text.matchAll(/(\d{1,9}(?:\.\d{1,9})?)(ms|s|min|m|h)/gy)];
  if (text === '' || parts.map(([part]) => part).join('') !== text) return undefined;
  const seconds = parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_SECONDS[unit] ?? 0), 0);
  return seconds <= MAX_INT ? Math.ceil(seconds) : undefined;
}

/**
 * A field of a rival's object, which remembers what was asked of it. Whatever nobody asks for is reported, so a field
 * that the converter has never heard of cannot be lost in silence. A schema would know only that a field is valid.
 */
export class Field {
  /** Fills in the placeholders of every text in and below this field. */
  expand?: (text: string, field: Field) => string;
  private readonly children = new Map<PropertyKey, Field>();
  private taken = false;
  private output?: object;

  constructor(
    readonly manifest: Manifest,
    readonly value: unknown,
    readonly path: Path = [],
    private readonly parent?: Field,
  ) {}

  get isSet(): boolean {
    return this.value !== undefined;
  }

  get title(): string {
    return cutAt(300, toDotPath(this.path));
  }

  /** The part of the output that stands for this field, or for the nearest field around it. */
  get place(): object | undefined {
    return this.output ?? this.parent?.place;
  }

  /** Says where the comments on this field belong. The first place counts. */
  becomes<T extends object>(output: T): T {
    this.output ??= output;
    return output;
  }

  refuse(cause: string): never {
    throw new Unconvertible(this, cause);
  }

  get(key: string, ...deeper: string[]): Field {
    const record = this.record();
    const child = this.child(key, Object.hasOwn(record, key) ? record[key] : undefined);
    const [next, ...rest] = deeper;
    return next === undefined ? child : child.get(next, ...rest);
  }

  /** The keys of a mapping, none of which counts as read for that. */
  keys(): string[] {
    return Object.keys(this.record());
  }

  entries(): [string, Field][] {
    return this.keys().map((key) => [key, this.get(key)]);
  }

  items(): Field[] {
    const { value = [] } = this;
    if (!Array.isArray(value)) return this.refuse('must be a list');
    if (value.length > MAX_ITEMS) return this.refuse(`has more than ${MAX_ITEMS} items`);
    // A null is read as a hole, which `map` would skip.
    return Array.from(value, (item: unknown, index) => this.child(index, item));
  }

  /** The value as it is. All that is in it counts as read. */
  take(): unknown {
    this.taken = true;
    return this.value;
  }

  /** Empty text counts as none, as it does for both rivals. */
  text(): string | undefined {
    const { value } = this;
    if (value === undefined || value === '') return undefined;
    if (typeof value === 'string') return this.expanded(value);
    return typeof value === 'number' || typeof value === 'boolean' ? String(value) : this.refuse('must be text');
  }

  requiredText(): string {
    return this.text() ?? this.refuse('is required');
  }

  texts(): string[] {
    return this.items().map((item) => item.requiredText());
  }

  number(): number | undefined {
    const text = this.text();
    if (text === undefined) return undefined;
    return text.trim() !== '' && Number.isFinite(Number(text)) ? Number(text) : this.refuse('must be a number');
  }

  integer(least = 0, most = MAX_INT): number | undefined {
    const value = this.number();
    if (value === undefined || (Number.isInteger(value) && value >= least && value <= most)) return value;
    return this.refuse(`must be a whole number from ${least}${most < MAX_INT ? ` to ${most}` : ''}`);
  }

  /** For a field in which 0 means that it is not set. */
  positive(most = MAX_INT): number | undefined {
    const value = this.integer(0, most);
    return value === 0 ? undefined : value;
  }

  flag(): boolean | undefined {
    const { value } = this;
    return value === undefined || typeof value === 'boolean' ? value : this.refuse('must be true or false');
  }

  seconds(): number | undefined {
    const text = this.text();
    return text === undefined ? undefined : (secondsIn(text) ?? this.refuse('must be a duration such as 90s or 1h30m'));
  }

  labels(): Labels | undefined {
    const entries = this.entries().map(([key, field]): [string, string] => [key, field.text() ?? '']);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  /** The labels and annotations below this field, if there are any. */
  metadata(): { labels?: Labels; annotations?: Labels } | undefined {
    const [labels, annotations] = [this.get('labels').labels(), this.get('annotations').labels()];
    return (labels ?? annotations) && { labels, annotations };
  }

  *unread(): Generator<Field> {
    if (this.taken || typeof this.value !== 'object' || this.value === null) return;
    const isList = Array.isArray(this.value);
    for (const [name, value] of Object.entries(this.value)) {
      const key = isList ? Number(name) : name;
      const child = this.children.get(key);
      if (child) yield* child.unread();
      else yield new Field(this.manifest, value, [...this.path, key], this);
    }
  }

  private record(): Record<string, unknown> {
    const { value = {} } = this;
    return isRecord(value) ? value : this.refuse('must be a mapping');
  }

  private child(key: PropertyKey, value: unknown): Field {
    const child = this.children.get(key) ?? new Field(this.manifest, value, [...this.path, key], this);
    this.children.set(key, child);
    return child;
  }

  private expanded(text: string, field: Field = this): string {
    return this.expand ? this.expand(text, field) : (this.parent?.expanded(text, field) ?? text);
  }
}
