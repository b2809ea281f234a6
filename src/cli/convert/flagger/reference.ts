import type { Conversion } from '../conversion.js';
import type { Field } from '../field.js';
import { FLAGGER } from '../objects.js';

/** The object of Flagger's that a reference names. Refuses the reference if the files lack it. */
export function resolve(conversion: Conversion, reference: Field, kind: string): { name: string; spec: Field } {
  const name = reference.get('name').requiredText();
  const manifest = conversion.find({ apiVersion: FLAGGER, kind }, name, reference.get('namespace').text());
  const object = conversion.read(manifest ?? reference.refuse(`names ${kind}/${name}, which is in none of the files`));
  return { name, spec: object.get('spec') };
}
