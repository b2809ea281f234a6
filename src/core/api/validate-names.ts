import type { Labels, LabelsAndAnnotations } from '../objects/object.js';
import type { FieldError } from './field-error.js';
import { isReservedKey } from './keys.js';

const OBJECT_NAME = /^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/;
const LABEL_NAME = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;

export function* nameErrors(name: string | undefined, field: string): Generator<FieldError> {
  if (!name) yield { field, cause: 'is required' };
  else if (!OBJECT_NAME.test(name)) yield { field, cause: `${JSON.stringify(name)} is not a valid object name` };
}

function keyError(key: string): string | undefined {
  return LABEL_NAME.test(key.replace(/^[a-z0-9.-]{1,253}\//, '')) ? undefined : 'is not a valid key';
}

function valueError(value: string): string | undefined {
  return value && !LABEL_NAME.test(value) ? `${JSON.stringify(value)} is not a valid label value` : undefined;
}

export function* labelErrors(labels: Labels, at: string): Generator<FieldError> {
  for (const [key, value] of Object.entries(labels)) {
    const cause = keyError(key) ?? valueError(value);
    if (cause) yield { field: `${at}[${JSON.stringify(key)}]`, cause };
  }
}

export function* metadataErrors(metadata: LabelsAndAnnotations, at: string): Generator<FieldError> {
  const { labels = {}, annotations = {} } = metadata;
  for (const [map, entries] of Object.entries({ labels, annotations })) {
    for (const [key, value] of Object.entries(entries)) {
      const ofValue = map === 'labels' ? valueError(value) : undefined;
      const cause = keyError(key) ?? (isReservedKey(key) ? 'is reserved' : ofValue);
      if (cause) yield { field: `${at}.${map}[${JSON.stringify(key)}]`, cause };
    }
  }
}
