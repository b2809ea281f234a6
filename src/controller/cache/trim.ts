import { EVICTION_ANSWER, EVICTION_REQUESTED, IN_PLACE_UPDATE, ORIGINAL, UNDO_PREFIX } from '../../core/api/keys.js';
import { ROLLOUT_POLICIES } from '../../core/api/policy.js';
import { ROLLOUTS } from '../../core/api/rollout.js';
import { workloadTypeOf } from '../../core/api/workload-kinds.js';
import { sameJson } from '../../core/objects/json.js';
import {
  CONTROLLER_REVISIONS,
  CRON_JOBS,
  ENDPOINT_SLICES,
  EVENTS,
  HORIZONTAL_POD_AUTOSCALERS,
  JOBS,
  NAMESPACES,
  POD_DISRUPTION_BUDGETS,
  PODS,
  REPLICA_SETS,
  type ContainerStatus,
  type EndpointSlice,
  type Pod,
} from '../../core/objects/kinds.js';
import { sameKind, type KubeObject, type ManagedFieldsEntry } from '../../core/objects/object.js';
import { DELETION_COST } from '../../core/workloads/daemon-set.js';

const NO_UNDO_RECORD = [
  ROLLOUTS,
  ROLLOUT_POLICIES,
  NAMESPACES,
  PODS,
  REPLICA_SETS,
  CONTROLLER_REVISIONS,
  ENDPOINT_SLICES,
  HORIZONTAL_POD_AUTOSCALERS,
  POD_DISRUPTION_BUDGETS,
  EVENTS,
  JOBS,
  CRON_JOBS,
];

const POD_ANNOTATIONS = [DELETION_COST, EVICTION_REQUESTED, EVICTION_ANSWER, IN_PLACE_UPDATE];

/** Handing fields back rewrites the whole list. Until an object has an undo record, only who owns the spec is read. */
function neededManagers(object: KubeObject): ManagedFieldsEntry[] | undefined {
  const { managedFields, annotations = {} } = object.metadata;
  if (NO_UNDO_RECORD.some((type) => sameKind(object, type))) return undefined;
  if (Object.keys(annotations).some((key) => key === ORIGINAL || key.startsWith(UNDO_PREFIX))) return managedFields;
  return workloadTypeOf(object) ? undefined : managedFields?.filter(({ subresource }) => !subresource);
}

/** A container's last words can be 4 KiB long, and are not ours to show. */
function trimState({ waiting, terminated }: ContainerStatus['state'] = {}): ContainerStatus['state'] {
  return { waiting, terminated: terminated && { ...terminated, message: undefined, containerID: undefined } };
}

function troubled(containers: ContainerStatus[] | undefined): ContainerStatus[] | undefined {
  return containers
    ?.filter(({ state, restartCount }) => state?.waiting ?? restartCount)
    .map(({ name, state, lastState, restartCount }) => ({
      name,
      restartCount,
      state: trimState(state),
      lastState: trimState(lastState),
    }));
}

function trimPod({ apiVersion, kind, metadata, spec, status = {} }: Pod): Pod {
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) => POD_ANNOTATIONS.includes(key));
  const conditions = status.conditions?.filter((each) => each.type === 'Ready' || each.status === 'False');
  return {
    apiVersion,
    kind,
    metadata: { ...metadata, annotations: annotations.length > 0 ? Object.fromEntries(annotations) : undefined },
    spec: { containers: [], readinessGates: spec.readinessGates },
    status: {
      phase: status.phase,
      conditions: conditions?.map(({ type, status: value, reason, message, lastTransitionTime }) => ({
        type,
        status: value,
        reason,
        message,
        lastTransitionTime,
      })),
      containerStatuses: troubled(status.containerStatuses),
      initContainerStatuses: troubled(status.initContainerStatuses),
    },
  };
}

function trimSlice({ apiVersion, kind, metadata, endpoints }: EndpointSlice): EndpointSlice {
  const kept = endpoints?.map(({ conditions, targetRef }) => ({
    addresses: [],
    conditions,
    targetRef: { uid: targetRef?.uid },
  }));
  return { apiVersion, kind, metadata: { ...metadata, annotations: undefined }, endpoints: kept };
}

/** The object with only what the controller reads. That is safe because every write is a patch of what differs. */
export function trim(object: KubeObject): KubeObject {
  const light = { ...object, metadata: { ...object.metadata, managedFields: neededManagers(object) } };
  if (sameKind(object, PODS)) return trimPod(light as KubeObject as Pod);
  return sameKind(object, ENDPOINT_SLICES) ? trimSlice(light) : light;
}

/** A change to what is trimmed off leaves only a new version. */
export function onlyVersionDiffers(a: KubeObject, b: KubeObject): boolean {
  const { resourceVersion } = b.metadata;
  return (
    a.metadata.resourceVersion !== resourceVersion &&
    sameJson({ ...a, metadata: { ...a.metadata, resourceVersion } }, b)
  );
}
