import type { V1CustomResourceConversion } from '@kubernetes/client-node';
import * as z from 'zod';
import type { Plain } from '../objects/json.js';
import { groupOf, resourceType, type KubeObject, type ResourceType } from '../objects/object.js';
import { policySpecSchema, ROLLOUT_POLICIES } from './policy.js';
import { GROUP, ROLLOUTS } from './rollout.js';
import { specSchema } from './spec.js';
import { statusSchema } from './status.js';
import { TRAFFIC_ROUTINGS, trafficRoutingSchema } from './traffic-routing.js';
import { alphaSchema, DESCRIPTIONS } from './v1alpha1/schema.js';

export type Conversion = Plain<V1CustomResourceConversion>;

export interface Crd extends KubeObject {
  spec: { versions: { name: string; served: boolean; storage: boolean }[]; conversion?: Conversion };
  status?: { storedVersions?: string[] };
}

export const CRDS = resourceType<Crd>(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
  'customresourcedefinitions',
);
export const ROLLOUT_CRD = { name: `${ROLLOUTS.plural}.${GROUP}` };

const ROLLOUT_COLUMNS = [
  { name: 'STATUS', type: 'string', jsonPath: '.status.phase' },
  { name: 'CANARY_STEP', type: 'integer', jsonPath: '.status.currentStepIndex' },
  { name: 'CANARY_STATE', type: 'string', jsonPath: '.status.currentStepState' },
  { name: 'MESSAGE', type: 'string', jsonPath: '.status.message' },
  { name: 'AGE', type: 'date', jsonPath: '.metadata.creationTimestamp' },
];

const POLICY_COLUMNS = [
  { name: 'APPROVER_GROUPS', type: 'string', jsonPath: '.spec.approvers.groups' },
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
function crdFor(
  type: ResourceType,
  scope: 'Namespaced' | 'Cluster',
  versions: Record<string, z.ZodObject>,
  columns: object[],
  shortNames?: string[],
): Crd {
  const [{ kind, plural }, group] = [type, groupOf(type)];
  const spec = {
    group,
    scope,
    names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames },
    versions: Object.entries(versions).map(([name, schema], index) => ({
      name,
      served: true,
      storage: index === 0,
      subresources: 'status' in schema.shape ? { status: {} } : undefined,
      additionalPrinterColumns: columns,
      schema: { openAPIV3Schema: structuralSchema(schema) },
    })),
  };
  return { apiVersion: CRDS.apiVersion, kind: CRDS.kind, metadata: { name: `${plural}.${group}` }, spec };
}

/**
 * Kruise's schema lets an object have no spec, and a v1alpha1 object that was stored unconverted has no workloadRef.
 * With these defaults, validation can say what is missing.
 */
const lenientSpec = specSchema
  .extend({ workloadRef: specSchema.shape.workloadRef.prefault({ apiVersion: '', kind: '', name: '' }) })
  .prefault({ strategy: {} });

/** Every CRD that Sluice serves. The controller adds the conversion webhook, since only it knows the address. */
export function allCrds(): Crd[] {
  const beta = z
    .object({
      spec: lenientSpec.describe(DESCRIPTIONS.spec),
      status: statusSchema.optional().describe(DESCRIPTIONS.status),
    })
    .describe(DESCRIPTIONS.rollout);
  const policy = z
    .object({ spec: policySpecSchema.describe('Which Rollouts it selects, and what it gives and asks of them.') })
    .describe('Defaults and limits that an administrator sets for many Rollouts.');
  const columns = ROLLOUT_COLUMNS.filter(({ name }) => !name.startsWith('CANARY'));
  return [
    crdFor(ROLLOUTS, 'Namespaced', { v1beta1: beta, v1alpha1: alphaSchema }, ROLLOUT_COLUMNS, ['ro']),
    crdFor(TRAFFIC_ROUTINGS, 'Namespaced', { v1alpha1: trafficRoutingSchema }, columns),
    crdFor(ROLLOUT_POLICIES, 'Cluster', { v1: policy }, POLICY_COLUMNS),
  ];
}
