import { copiedMetadata } from '../../api/copied-metadata.js';
import { ownerLabel, ownersFor } from '../../api/derived.js';
import { HOOK, metadataVariable } from '../../api/hooks.js';
import type { Rollout } from '../../api/rollout.js';
import { JOBS, type CronJob, type Job, type PodSpec } from '../../objects/kinds.js';
import { ownerReference } from '../../objects/metadata.js';
import type { HookCall, HookPayload } from '../external-calls.js';

type Container = PodSpec['containers'][number];
type Variables = NonNullable<Container['env']>;

/** `stableService` is SLUICE_STABLE_SERVICE. */
function variablesOf(payload: HookPayload): Variables {
  const { metadata = {}, images, ...rest } = payload;
  const fields = Object.entries({
    ...rest,
    version: undefined,
    images: images?.join(' '),
    payload: JSON.stringify(payload),
  });
  const named = [
    ...fields.map(([key, value]) => [`SLUICE_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`, value] as const),
    ...Object.entries(metadata).map(([key, value]) => [metadataVariable(key), value] as const),
  ];
  // The kubelet would fill in a $(NAME) from the container's other variables, which may be secret.
  return named.flatMap(([name, value]) =>
    value === undefined ? [] : { name, value: String(value).replaceAll('$', '$$$$') },
  );
}

/** Ours come first, so that the container's own can refer to them. One of its own by the same name was only a default. */
function withVariables(container: Container, variables: Variables): Container {
  const own = container.env?.filter(({ name }) => !variables.some((each) => each.name === name)) ?? [];
  return { ...container, env: [...variables, ...own] };
}

/** What `kubectl create job --from` makes, with the payload in its environment. */
export function jobFromCronJob(cronJob: CronJob, rollout: Rollout, { hook, payload }: HookCall, name: string): Job {
  const { metadata, spec } = cronJob.spec.jobTemplate;
  const original = { ...cronJob, metadata: { name, ...metadata } };
  const variables = variablesOf(payload);
  const deadlines = [hook.timeoutSeconds, spec.activeDeadlineSeconds].filter((each) => each !== undefined);
  const pod = spec.template.spec;
  const [containers = [], initContainers] = [pod?.containers, pod?.initContainers].map((list) =>
    list?.map((each) => withVariables(each, variables)),
  );
  return {
    apiVersion: JOBS.apiVersion,
    kind: JOBS.kind,
    metadata: {
      name,
      namespace: rollout.metadata.namespace,
      labels: { ...copiedMetadata('labels', original), ...ownerLabel(rollout.metadata.name), [HOOK]: hook.name },
      annotations: { ...copiedMetadata('annotations', original), 'cronjob.kubernetes.io/instantiate': 'manual' },
      // A Cleanup hook has to run while the Rollout is being deleted in the foreground.
      ownerReferences: hook.when === 'Cleanup' ? ownersFor(rollout, cronJob) : [ownerReference(rollout)],
    },
    spec: {
      ...spec,
      activeDeadlineSeconds: deadlines.length > 0 ? Math.min(...deadlines) : undefined,
      // The result must wait for a controller that is down.
      ttlSecondsAfterFinished: undefined,
      template: { ...spec.template, spec: { ...pod, containers, initContainers } },
    },
  };
}
