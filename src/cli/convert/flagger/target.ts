import { DAEMON_SETS } from '../../../core/api/workload-kinds.js';
import { DEPLOYMENTS } from '../../../core/objects/kinds.js';
import { writePath } from '../../../core/objects/paths.js';
import { fixedConfiguration } from '../../common/fixed-configuration.js';
import { truncatedList } from '../../common/truncated-list.js';
import type { Conversion } from '../conversion.js';
import type { Draft } from '../draft.js';
import type { Field } from '../field.js';
import { recordAt, type Json } from '../objects.js';

const AT_REST = ['Initialized', 'Succeeded'];

/** The fields for the least and the most pods, by the autoscaler's kind. */
const AUTOSCALERS = new Map([
  ['HorizontalPodAutoscaler', { apiVersion: 'autoscaling/v2', minReplicas: 'minReplicas', maxReplicas: 'maxReplicas' }],
  ['ScaledObject', { apiVersion: 'keda.sh/v1alpha1', minReplicas: 'minReplicaCount', maxReplicas: 'maxReplicaCount' }],
]);

/** The autoscaler now scales the pods that serve, so it gets the primary's bounds. */
function adoptAutoscaler(conversion: Conversion, reference: Field): void {
  const kind = reference.get('kind').text() ?? 'HorizontalPodAutoscaler';
  const type = AUTOSCALERS.get(kind) ?? reference.get('kind').refuse(`must be ${[...AUTOSCALERS.keys()].join(' or ')}`);
  const bounds = reference.get('primaryScalerReplicas');
  reference.get('apiVersion').take();
  conversion.leaveOut(reference, {
    primaryScalerQueries: "write those queries into the ScaledObject, for the target's pods",
  });
  const found = conversion.find({ ...type, kind }, reference.get('name').requiredText());
  const autoscaler =
    found || bounds.isSet
      ? conversion.editNamed({ ...type, kind }, reference.get('name'), 'Give it the bounds of primaryScalerReplicas')
      : undefined;
  for (const key of ['minReplicas', 'maxReplicas'] as const) {
    const bound = bounds.get(key).integer();
    if (autoscaler && bound !== undefined) writePath(autoscaler, ['spec', type[key]], bound);
  }
  // Flagger sets this between releases.
  if (autoscaler) writePath(autoscaler, ['metadata', 'annotations', 'autoscaling.keda.sh/paused-replicas'], undefined);
}

/** In a cluster, Flagger keeps the target with no pods. */
function scaleUp(conversion: Conversion, field: Field, name: string, workload: Json): void {
  const spec = recordAt(workload, 'spec');
  const selector = ['template', 'spec', 'nodeSelector', 'flagger.app/scale-to-zero'];
  writePath(spec, selector, undefined);
  if (spec.replicas !== 0) return;
  spec.replicas = recordAt(conversion.find(DEPLOYMENTS, `${name}-primary`)?.value, 'spec').replicas;
  if (spec.replicas === undefined)
    conversion.warn(
      field,
      "has 0 replicas, which is left out. Give it the primary's number, unless it has an autoscaler",
    );
}

export function targetOf(conversion: Conversion): Pick<Draft, 'workloadRef' | 'workload'> {
  const { root } = conversion;
  const field = root.get('spec', 'targetRef');
  const [name, kind] = [field.get('name').requiredText(), field.get('kind').text() ?? DEPLOYMENTS.kind];
  const type =
    [DEPLOYMENTS, DAEMON_SETS].find((each) => each.kind === kind) ??
    field.get('kind').refuse('must be Deployment or DaemonSet');
  field.get('apiVersion').take();
  const workload = conversion.editNamed(type, field.get('name'), `It is taken to select its pods by app: ${name}`);
  if (workload) scaleUp(conversion, field, name, workload);
  if (root.get('spec', 'autoscalerRef').isSet) adoptAutoscaler(conversion, root.get('spec', 'autoscalerRef'));
  const fixed = fixedConfiguration(workload);
  if (fixed.length > 0)
    conversion.warn(
      field,
      `reads ${truncatedList(fixed, 3)}. Flagger released a change there in steps; under Sluice it reaches all pods, unless the name has a hash of the content`,
    );
  const phase = root.get('status', 'phase');
  if (!AT_REST.includes(phase.text() ?? 'Initialized'))
    conversion.warn(
      phase,
      'is not Initialized or Succeeded, so the target may hold a template that was never promoted. Restore it, and convert again',
    );
  return { workloadRef: { apiVersion: type.apiVersion, kind, name }, workload };
}
