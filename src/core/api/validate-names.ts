import type { LabelsAndAnnotations } from '../objects/object.js';
import type { FieldError } from './field-error.js';
import { isReservedKey } from './keys.js';

const OBJECT_NAME = /^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/;
const LABEL_NAME = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;

export function* nameErrors(name: string | undefined, field: string): Generator<FieldError> {
  if (!name) yield { field, cause: 'is required' };
  else if (!OBJECT_NAME.test(name)) yield { field, cause: `${JSON.stringify(name)} is not a valid object name` };
}

export function* metadataErrors(metadata: LabelsAndAnnotations, at: string): Generator<FieldError> {
  const { labels = {}, annotations = {} } = metadata;
  for (const [map, entries] of Object.entries({ labels, annotations })) {
    for (const [key, value] of Object.entries(entries)) {
      const field = `${at}.${map}[${JSON.stringify(key)}]`;
      if (!LABEL_NAME.test(key.replace(/^[a-z0-9.-]{1,253}\//, ''))) yield { field, cause: 'is not a valid key' };
      else if (isReservedKey(key)) yield { field, cause: 'is reserved' };
      else if (map === 'labels' && value && !LABEL_NAME.test(value))
        yield { field, cause: `${JSON.stringify(value)} is not a valid label value` };
    }
  }
}
