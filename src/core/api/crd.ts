import * as z from 'zod';
import type { KubeObject, ResourceType } from '../objects/object.js';
import { GROUP, ROLLOUTS } from './rollout.js';

export interface Conversion {
  strategy: 'None' | 'Webhook';
  webhook?: object;
}

export interface Crd extends KubeObject {
  spec: { versions: { name: string; served: boolean; storage: boolean }[]; conversion?: Conversion };
  status?: { storedVersions?: string[] };
}

export const CRDS: ResourceType<Crd> = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
};
export const ROLLOUT_CRD = { name: `${ROLLOUTS.plural}.${GROUP}` };

export const ROLLOUT_COLUMNS = [
  { name: 'STATUS', type: 'string', jsonPath: '.status.phase' },
  { name: 'CANARY_STEP', type: 'integer', jsonPath: '.status.currentStepIndex' },
  { name: 'CANARY_STATE', type: 'string', jsonPath: '.status.currentStepState' },
  { name: 'MESSAGE', type: 'string', jsonPath: '.status.message' },
  { name: 'AGE', type: 'date', jsonPath: '.metadata.creationTimestamp' },
];

function structuralSchema(schema: z.ZodType): object {
  return z.toJSONSchema(schema, {
    target: 'openapi-3.0',
    io: 'input',
    override: ({ jsonSchema }) => {
      if (jsonSchema['x-kubernetes-int-or-string']) delete jsonSchema.anyOf;
      if (jsonSchema.maximum === 2 ** 31 - 1) jsonSchema.format = 'int32';
    },
  });
}

/** The first version is the stored one. */
export function crdFor({ kind, plural }: ResourceType, versions: Record<string, z.ZodType>, columns: object[]): Crd {
  const spec = {
    group: GROUP,
    scope: 'Namespaced',
    names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase() },
    versions: Object.entries(versions).map(([name, schema], index) => ({
      name,
      served: true,
      storage: index === 0,
      subresources: { status: {} },
      additionalPrinterColumns: columns,
      schema: { openAPIV3Schema: structuralSchema(schema) },
    })),
  };
  return { apiVersion: CRDS.apiVersion, kind: CRDS.kind, metadata: { name: `${plural}.${GROUP}` }, spec };
}
