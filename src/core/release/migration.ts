import * as z from 'zod';
import { CHECKPOINT, DETACHED, FINALIZER } from '../api/keys.js';
import { ROLLOUTS } from '../api/rollout.js';
import { statusSchema } from '../api/status.js';
import { DONE, fault, wait, writeOrDone, type Outcome } from '../effects/outcome.js';
import { isRecord, parseJson } from '../objects/json.js';
import { DEPLOYMENTS, INGRESSES, SERVICES, type PodTemplate } from '../objects/kinds.js';
import { addFinalizer, removeFinalizer } from '../objects/metadata.js';
import type { KubeObject, ResourceType } from '../objects/object.js';
import { edit, type Write } from '../objects/write.js';
import { DeploymentWorkload } from '../workloads/deployment.js';
import type { Context } from './context.js';

const checkpointSchema = statusSchema.pick({ position: true, graceExpectations: true, history: true }).extend({
  version: z.literal(1),
  stable: z.object({ revision: z.string(), template: z.custom<PodTemplate>(isRecord) }).optional(),
});

function saveCheckpoint(context: Context): Outcome {
  const { rollout, position, workload, history, grace } = context;
  const stable = workload instanceof DeploymentWorkload ? workload.stableRecord(position?.stableRevision) : undefined;
  const checkpoint: z.output<typeof checkpointSchema> = {
    version: 1,
    position,
    graceExpectations: grace.entries,
    history,
    stable,
  };
  return writeOrDone(
    edit(ROLLOUTS, rollout, ({ metadata }) => {
      metadata.annotations = { ...metadata.annotations, [CHECKPOINT]: JSON.stringify(checkpoint) };
    }),
  );
}

function disown(type: ResourceType, object: KubeObject): Write | undefined {
  return edit(type, object, ({ metadata }) => {
    metadata.ownerReferences = undefined;
  });
}

/** Lets go of everything and tears nothing down. The finalizer goes last, so its absence says that this is complete. */
export function detach(context: Context): Outcome {
  const { rollout, workload, routing, resource } = context;
  if (context.annotation(CHECKPOINT) === undefined) return saveCheckpoint(context);
  const write =
    workload.created.map((object) => disown(DEPLOYMENTS, object)).find(Boolean) ??
    routing?.created
      .map((object) => disown(object.kind === SERVICES.kind ? SERVICES : INGRESSES, object))
      .find(Boolean) ??
    removeFinalizer(ROLLOUTS, rollout, FINALIZER);
  if (write) return writeOrDone(write);
  return wait('Detached', resource, `the ${DETACHED} annotation to be removed`, { nature: 'planned' });
}

/** Puts the checkpoint back into status. Done means that the checkpoint can go. */
export function attach(context: Context): Outcome {
  const { rollout, workload, grace, resource } = context;
  const checkpoint = checkpointSchema.safeParse(parseJson(context.annotation(CHECKPOINT))).data;
  if (!checkpoint) {
    return fault(
      'BadCheckpoint',
      resource,
      `the ${CHECKPOINT} annotation is unreadable; remove it to go on without it`,
    );
  }
  const finalizer = addFinalizer(ROLLOUTS, rollout, FINALIZER);
  if (finalizer) return writeOrDone(finalizer);
  if (checkpoint.position && !workload.object) {
    return fault(
      'WorkloadMissing',
      workload.resource,
      `${workload.resource} does not exist, so the release cannot be resumed`,
    );
  }
  const stable =
    checkpoint.stable && workload instanceof DeploymentWorkload && workload.recreateStable(checkpoint.stable);
  if (stable) return 'verb' in stable ? writeOrDone(stable) : stable;

  context.position = checkpoint.position;
  context.history = checkpoint.history ?? [];
  // This may be another cluster, whose proxy has only just seen these objects.
  for (const entry of checkpoint.graceExpectations ?? []) grace.restart(entry);
  context.notice(
    'Attached',
    checkpoint.position ? `Resuming at step ${checkpoint.position.step}` : 'No release was running',
  );
  return DONE;
}
