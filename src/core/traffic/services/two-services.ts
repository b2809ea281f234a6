import { derivedMetadata, followMetadata, lostOrigin, originalOf } from '../../api/derived.js';
import { routingsOf, type Rollout } from '../../api/rollout.js';
import { awaitDeletion, type Wait } from '../../effects/outcome.js';
import { HOLDS, type Evidence } from '../../grace/gated-step.js';
import { digest } from '../../objects/json.js';
import { SERVICES, type Service } from '../../objects/kinds.js';
import { memoized } from '../../objects/memo.js';
import { fitName, type Labels, type ObjectMeta } from '../../objects/object.js';
import { create, edit, remove, type Write } from '../../objects/write.js';
import { otherOwners } from '../../undo/field-owners.js';
import { canaryPolicies } from './canary-policies.js';
import { ServiceEndpoints } from './endpoints.js';
import {
  CREATE_CANARY,
  DRAIN_CANARY,
  REMOVE_CANARY,
  type Narrowing,
  type ServiceSplit,
  type ServiceSplitInput,
} from './service-split.js';
import { stableService } from './stable-service.js';

const nameDigest = memoized(({ name }: ObjectMeta) => digest(name, 5));

/** The canary Service has the first, unless that is taken. */
export function canaryNames({ metadata }: Rollout, service: string): [usual: string, other: string] {
  return [fitName(service, '-canary'), fitName(service, `-canary-${nameDigest(metadata)}`)];
}

function freeName({ rollout, routing: { service }, objects }: ServiceSplitInput): string {
  const [usual, other] = canaryNames(rollout, service);
  return objects.get(SERVICES, usual) ? other : usual;
}

/** A proxy inside the cluster needs no node port. A cloud's load balancer may, if the original has one. */
function exposure({ rollout, routing }: ServiceSplitInput, { spec }: Service, created?: Service): Service['spec'] {
  const entries = routingsOf(rollout).filter(({ service }) => service === routing.service);
  const fromOutside = entries.some(({ ingress }) => ingress?.classType?.endsWith('-alb'));
  const type = fromOutside && spec.ports?.some(({ nodePort }) => nodePort) ? 'NodePort' : 'ClusterIP';
  const allocated = type === 'NodePort' ? created?.spec.ports : undefined;
  const nodePortOf = (name: string | undefined): number | undefined =>
    allocated?.find((port) => port.name === name)?.nodePort;
  return { type, ports: spec.ports?.map((port) => ({ ...port, nodePort: nodePortOf(port.name) })) };
}

/** The user's Service, pinned to the stable pods, and one that Sluice makes for the new pods. */
export function twoServices(input: ServiceSplitInput): ServiceSplit {
  const { rollout, routing, objects, period } = input;
  const { service: original, endpoints, authored = {}, ...stableSide } = stableService(input);
  const created = objects.created(SERVICES).find((each) => originalOf(each) === routing.service);
  const name = created?.metadata.name ?? freeName(input);
  const canary = new ServiceEndpoints(input, name, created);
  const { resource } = canary;
  const canaryLabels = created && (created.spec.selector ?? {});
  const lacksEndpoints = (narrow: Narrowing, needed: number): Wait | undefined =>
    canary.lacking(narrow(authored), needed);

  function write(original: Service, selector: Labels): Write | Wait | undefined {
    const { type, ports } = exposure(input, original, created);
    const { sessionAffinity, sessionAffinityConfig, publishNotReadyAddresses } = original.spec;
    const spec = { type, selector, ports, sessionAffinity, sessionAffinityConfig, publishNotReadyAddresses };
    const metadata = derivedMetadata(rollout, original, name, { routing });
    if (!created) {
      const { clusterIP, ipFamilyPolicy, ipFamilies } = original.spec;
      const fixed = { clusterIP: clusterIP === 'None' ? clusterIP : undefined, ipFamilyPolicy, ipFamilies };
      const { apiVersion, kind } = SERVICES;
      return create(SERVICES, { apiVersion, kind, metadata, spec: { ...spec, ...fixed } });
    }
    if (created.metadata.deletionTimestamp) return awaitDeletion(created);
    return edit(SERVICES, created, (draft) => {
      followMetadata(draft, metadata);
      Object.assign(draft.spec, spec);
    });
  }

  const sides = { namespace: rollout.metadata.namespace, stable: routing.service, canary: name };
  return {
    ...stableSide,
    ...canaryPolicies(input, sides),
    sides,
    stableResource: endpoints.resource,
    canaryResource: resource,
    created,
    canaryLabels,
    get serves() {
      return !canary.lacking(canaryLabels ?? {}, 1);
    },
    excludes: stableSide.takes,
    lacksEndpoints,
    createCanary(narrow) {
      if (!original) return [];
      const evidence = (): Evidence => lacksEndpoints(narrow, 1) ?? HOLDS;
      const otherManager = created && otherOwners(created, ['spec', 'selector'])[0]?.manager;
      return [
        {
          ...CREATE_CANARY,
          resource,
          needs: write(original, narrow(authored)),
          evidence,
          period,
          otherManager,
          lostRecord: lostOrigin(created),
        },
      ];
    },
    drainCanary(revision) {
      if (!original || !created || created.metadata.deletionTimestamp) return [];
      const needs = write(original, { ...authored, [input.workload.hashLabel]: revision });
      return [{ ...DRAIN_CANARY, resource, needs, evidence: () => canary.followSelector(), period }];
    },
    removeCanary() {
      const evidence = (): Evidence => (created ? awaitDeletion(created) : HOLDS);
      return [{ ...REMOVE_CANARY, resource, needs: remove(SERVICES, created), evidence, period }];
    },
  };
}
