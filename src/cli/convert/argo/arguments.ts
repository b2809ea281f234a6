import { readPath } from '../../../core/objects/paths.js';
import type { Conversion } from '../conversion.js';
import { quoted, type Field } from '../field.js';
import { secretKey, type Credential } from '../metrics/metric-source.js';

const PLACEHOLDER = /\{\{([^{}]*)\}\}/g;
const MAX_TEXT_LENGTH = 64 * 1024;

export const REVISION = '{{revision}}';

type Argument = { text: string } | { secret: Credential } | { refusal: string };

function ofField(conversion: Conversion, fieldPath: string): Argument {
  if (fieldPath === 'metadata.namespace') return { text: conversion.namespace ?? '{{namespace}}' };
  const [, parent = fieldPath, key] = /^([\w.]+)\[['"]([^'"]+)['"]\]$/.exec(fieldPath) ?? [];
  const path = [...parent.split(/[.[\]]/).filter(Boolean), ...(key ? [key] : [])];
  // What is elsewhere, such as an image, changes with each release.
  const value = path[0] === 'metadata' ? readPath(conversion.root.value, path) : undefined;
  if (typeof value !== 'string' || value.includes('{{'))
    return { refusal: `is ${quoted(fieldPath)}, for which Sluice has no placeholder` };
  if (key)
    conversion.warn(
      conversion.root,
      `${quoted(fieldPath)} is written out as ${quoted(value)}, and no longer follows a change`,
    );
  return { text: value };
}

function argumentOf(conversion: Conversion, field: Field): Argument | undefined {
  const [value, from] = [field.get('value'), field.get('valueFrom')];
  const [hash, fieldPath, secret] = [
    from.get('podTemplateHashValue').text(),
    from.get('fieldRef', 'fieldPath').text(),
    from.get('secretKeyRef'),
  ];
  const text = value.text() ?? '';
  if (value.isSet) return text.includes('{{') ? { refusal: 'has "{{" in its value' } : { text };
  if (hash === 'Latest') return { text: REVISION };
  if (hash)
    return { refusal: "is the stable side's hash, and a query can name only the new pods. Consider a comparison" };
  if (fieldPath) return ofField(conversion, fieldPath);
  return secret.isSet
    ? { secret: secretKey(secret.get('name').requiredText(), secret.get('key').requiredText()) }
    : undefined;
}

/** The arguments of one analysis, which all of its templates share. */
export class Arguments {
  private readonly byName = new Map<string, Argument>();

  constructor(private readonly conversion: Conversion) {}

  /** The first value for a name counts, so add the Rollout's before the templates'. */
  add(list: Field): void {
    for (const field of list.items()) {
      const [name, argument] = [field.get('name').requiredText(), argumentOf(this.conversion, field)];
      if (argument && !this.byName.has(name)) this.byName.set(name, argument);
    }
  }

  expand(text: string, field: Field): string {
    let length = text.length;
    if (length > MAX_TEXT_LENGTH) field.refuse(`is longer than ${MAX_TEXT_LENGTH} characters`);
    return text.replace(PLACEHOLDER, (whole, inner: string) => {
      const [, name] = /^args\.(.+)$/.exec(inner.trim()) ?? [];
      const value =
        name === undefined ? field.refuse(`has ${quoted(whole)}, which is no argument`) : this.textOf(name, field);
      this.conversion.input.spend(value.length);
      length += value.length;
      return length > MAX_TEXT_LENGTH
        ? field.refuse(`is longer than ${MAX_TEXT_LENGTH} characters with its arguments`)
        : value;
    });
  }

  /** In a condition, people also write an argument with no braces. */
  condition(field: Field): string | undefined {
    const text = field.text()?.replace(/\bargs\.[\w-]+/g, '{{$&}}');
    return text && this.expand(text, field);
  }

  secretIn(field: Field, prefix = ''): Credential | undefined {
    const text = typeof field.value === 'string' ? field.value.trim() : '';
    const [, name = ''] = /^\{\{\s*args\.([^\s{}]+)\s*\}\}$/.exec(text.slice(prefix.length)) ?? [];
    const argument = text.startsWith(prefix) ? this.byName.get(name) : undefined;
    return argument && 'secret' in argument ? argument.secret : undefined;
  }

  private textOf(name: string, field: Field): string {
    const argument = this.byName.get(name) ?? { refusal: 'has no value' };
    if ('text' in argument) return argument.text;
    return field.refuse(
      `uses the argument ${quoted(name)}, which ${'secret' in argument ? 'comes from a Secret' : argument.refusal}`,
    );
  }
}
