import * as z from 'zod';
import type { Kind, KubeObject } from '../../core/objects/object.js';
import type { Manifest } from '../common/manifests/manifests.js';
import { findingAt, MAX_FINDINGS, parseManifest, type Finding } from './findings.js';
import { fieldsOf, unknownFields } from './unknown-fields.js';

const labels = z.record(z.string(), z.string()).optional();
const name = z
  .string()
  .regex(/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/, 'may have only lower-case letters, digits, and inner "-" and "."');

type WithSpec<S> = KubeObject & { spec: S };

/** Leaves out status and what the server adds to metadata, so that `kubectl get` output can be read too. */
export function objectSchema<S>(spec: z.ZodType<S>): z.ZodType<WithSpec<S>> {
  const metadata = z.object({ name, namespace: name.optional(), labels, annotations: labels });
  return z.object({ apiVersion: z.string(), kind: z.string(), metadata, spec });
}

/** Reports what a CRD's schema would refuse or drop. Gives the object only if there is nothing. */
export function shapeChecker<S>(
  type: Kind,
  spec: z.ZodType<S>,
): (manifest: Manifest) => { data?: WithSpec<S>; findings: Finding[] } {
  const [fields, schema] = [fieldsOf(spec), objectSchema(spec)];
  return (manifest) => {
    const mistyped = (['apiVersion', 'kind'] as const)
      .filter((key) => manifest.value[key] !== type[key])
      .map((key) => findingAt(manifest, [key], `must be ${type[key]}`));
    if (mistyped.length > 0) return { findings: mistyped };
    const { data, findings: malformed } = parseManifest(manifest, schema);
    const unknown: Finding[] = [];
    for (const { path, cause } of unknownFields(manifest.value, fields))
      if (unknown.push(findingAt(manifest, path, cause)) === MAX_FINDINGS) break;
    // The validation rules would only add that a misspelt field is missing.
    return { data: unknown.length > 0 ? undefined : data, findings: [...unknown, ...malformed] };
  };
}
