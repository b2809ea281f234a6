import type { Kind } from '../../../../core/objects/object.js';
import type { Conversion } from '../../conversion.js';
import type { Field } from '../../field.js';
import type { Condition } from '../../matches.js';
import type { Route } from '../../routes.js';
import type { BuiltInQueries } from '../built-in.js';
import { addApexMetadata, type Apex } from '../service.js';

/** What one of Flagger's providers comes to. */
export interface Router {
  /** Writes the route that Flagger generated, with the Service as its only backend. Unset if there is none. */
  route?: (conversion: Conversion, apex: Apex) => Route;
  builtIn?: BuiltInQueries;
  /** Whether `sessionAffinity` had an effect. */
  sticks?: boolean;
  /** For a header whose name means something else to this provider. */
  header?: (condition: Condition) => Condition;
}

export function putRoute(conversion: Conversion, { name, field }: Apex, type: Kind, spec: object): void {
  addApexMetadata(field.becomes(conversion.put(type, name, spec)), field);
}

/** The name in a field such as `ingressRef`, whose kind is fixed. */
export function nameIn(reference: Field): Field {
  for (const key of ['apiVersion', 'kind']) reference.get(key).take();
  return reference.get('name');
}
