import { DEPLOYMENTS } from '../../../core/objects/kinds.js';
import { writePath } from '../../../core/objects/paths.js';
import type { Conversion } from '../conversion.js';
import type { Field } from '../field.js';
import { scaleTargetOf } from '../input.js';
import { mapTexts, recordAt, removeLiveFields, textAt, type Json } from '../objects.js';
import { withKubernetesHash } from './sides.js';

const NOTIFICATIONS = 'notifications.argoproj.io/';

export interface Workload {
  name: string;
  /** Unset if it is not in the files. */
  object: Json | undefined;
  replicas: number;
}

function annotationsOf(conversion: Conversion): Json | undefined {
  const field = conversion.root.get('metadata', 'annotations');
  const kept = field.entries().flatMap(([key, each]) => {
    if (!key.startsWith(NOTIFICATIONS)) return [[key, each.text() ?? '']];
    conversion.warn(each, "is left out: name the receiver in the strategy's notifications");
    return [];
  });
  return Object.fromEntries(kept) as Json;
}

function fromTemplate(conversion: Conversion, spec: Field, annotations: Json | undefined): Json {
  const { name, root } = conversion;
  const template = spec.get('template');
  if (!template.get('spec').isSet) template.refuse('is required, with a spec, unless there is a workloadRef');
  if (conversion.find(DEPLOYMENTS, name))
    conversion.warn(template, `replaces the Deployment/${name} that the files already have`);
  const selector = spec.get('selector').take() ?? { matchLabels: template.get('metadata', 'labels').labels() };
  const deployment = conversion.put(DEPLOYMENTS, name, { replicas: undefined, selector, template: template.take() });
  Object.assign(recordAt(deployment, 'metadata'), { labels: root.get('metadata', 'labels').labels(), annotations });
  removeLiveFields(deployment);
  return template.becomes(deployment);
}

function fromReference(conversion: Conversion, spec: Field): Json | undefined {
  const reference = spec.get('workloadRef');
  if (reference.get('kind').text() !== DEPLOYMENTS.kind) reference.get('kind').refuse('must be Deployment');
  // Only the Deployment's own count now.
  for (const field of [reference.get('apiVersion'), reference.get('scaleDown'), spec.get('selector')]) field.take();
  if (!spec.get('template', 'spec', 'containers').isSet) spec.get('template').take();
  const todo = "Give it the Rollout's replicas, minReadySeconds, maxSurge and maxUnavailable";
  const deployment = conversion.editNamed(DEPLOYMENTS, reference.get('name'), todo);
  if (recordAt(deployment, 'spec').replicas === 0) delete recordAt(deployment, 'spec').replicas;
  return deployment;
}

function retargetAutoscalers(conversion: Conversion, name: string): void {
  for (const manifest of conversion.input.autoscalersOf(conversion.name, conversion.namespace)) {
    const { kind, apiVersion = 'argoproj.io/' } = scaleTargetOf(manifest.value);
    if (kind !== 'Rollout' || !String(apiVersion).startsWith('argoproj.io/')) continue;
    Object.assign(scaleTargetOf(conversion.edit(manifest)), {
      apiVersion: DEPLOYMENTS.apiVersion,
      kind: DEPLOYMENTS.kind,
      name,
    });
  }
}

/** Makes the Deployment, or gives a referenced one its pods back. */
export function workloadOf(conversion: Conversion): Workload {
  const spec = conversion.root.get('spec');
  const annotations = annotationsOf(conversion);
  const isReferenced = spec.get('workloadRef').isSet;
  const object = isReferenced ? fromReference(conversion, spec) : fromTemplate(conversion, spec, annotations);
  const name = isReferenced ? spec.get('workloadRef', 'name').requiredText() : conversion.name;
  const replicas = spec.get('replicas').integer();
  const settings = {
    replicas,
    minReadySeconds: spec.get('minReadySeconds').integer(),
    revisionHistoryLimit: spec.get('revisionHistoryLimit').integer(),
    'strategy.rollingUpdate.maxSurge': spec.get('strategy', 'canary', 'maxSurge').take(),
    'strategy.rollingUpdate.maxUnavailable': spec.get('strategy', 'canary', 'maxUnavailable').take(),
  };
  const own = recordAt(object, 'spec');
  // Argo never followed that of a referenced Deployment, and Recreate would stop every pod at the promotion.
  if (textAt(own, 'strategy.type') === 'Recreate') delete own.strategy;
  for (const [path, value] of Object.entries(settings)) if (value !== undefined) writePath(own, path, value);
  // The long part last.
  const template = mapTexts(own.template, withKubernetesHash);
  delete own.template;
  own.template = template;
  retargetAutoscalers(conversion, name);
  return { name, object, replicas: replicas ?? 1 };
}
