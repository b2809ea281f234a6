import {
  copiedMetadata,
  derivedMetadata,
  followMetadata,
  lostOrigin,
  originalOf,
  originOf,
} from '../../api/derived.js';
import { awaitDeletion, fault, type Wait } from '../../effects/outcome.js';
import type { Evidence, GatedStep } from '../../grace/gated-step.js';
import { digest, nonEmpty } from '../../objects/json.js';
import { INGRESSES, type Ingress, type IngressBackend } from '../../objects/kinds.js';
import { fitName, type Labels } from '../../objects/object.js';
import { create, edit, FIELD_MANAGER, remove, type Write } from '../../objects/write.js';
import { distinct, tooLargeToPlan } from '../limits.js';
import { RESTORE, ROUTE, type Provider, type ProviderInput, type RouteInput, type Traffic } from '../provider.js';
import { noStatus } from '../rules/evidence.js';

const NO_STATUS = noStatus('an Ingress');

/** Tells an ingress controller what a canary Ingress is to get, given the annotations copied from the original. */
export type Annotate = (copied: Labels, traffic: Traffic) => { value: Labels } | Wait;

function canarySpec(original: Ingress, { sides }: RouteInput): Ingress['spec'] {
  const { ingressClassName, tls, rules = [], defaultBackend } = original.spec;
  const retargeted = ({ service }: IngressBackend = {}): IngressBackend | undefined =>
    service?.name === sides.stable ? { service: { ...service, name: sides.canary } } : undefined;
  const ours = rules.flatMap((rule) => {
    const paths = (rule.http?.paths ?? []).flatMap((path) => {
      const backend = retargeted(path.backend);
      return backend ? [{ ...path, backend }] : [];
    });
    return paths.length > 0 ? [{ ...rule, http: { paths } }] : [];
  });
  return { ingressClassName, tls, rules: nonEmpty(ours), defaultBackend: retargeted(defaultBackend) };
}

function weightOf(canary: Ingress): number {
  const annotations = Object.entries(canary.metadata.annotations ?? {});
  const annotated = annotations.find(([key]) => key.endsWith('.ingress.kubernetes.io/canary-weight'))?.[1];
  return Math.max(0, Math.min(100, Math.trunc(originOf(canary)?.weight ?? Number(annotated))) || 0);
}

function freeName({ rollout, objects, sides }: RouteInput, original: string): string {
  const usual = fitName(original, '-canary');
  if (!objects.get(INGRESSES, usual)) return usual;
  return fitName(original, `-canary-${digest([rollout.metadata.name, sides.stable], 5)}`);
}

/** A second Ingress with the original's paths to the stable Service, leading to the canary. The original is never changed. */
export function canaryIngress(input: ProviderInput, annotate: Annotate, { scripted = false } = {}): Provider {
  const { rollout, routing, resource, period, sides } = input;
  const original = input.object as Ingress;
  const created = canaryIngressOf(input, original.metadata.name);
  const spec = canarySpec(original, input);
  const copied = copiedMetadata('annotations', original, routing);

  function write(traffic: Traffic): Write | Wait | undefined {
    const annotations = annotate(copied, traffic);
    if (!('value' in annotations)) return annotations;
    const name = created?.metadata.name ?? freeName(input, original.metadata.name);
    // A script may spell the weight in any way, so we record it ourselves.
    const weight = scripted ? traffic.weight : undefined;
    const metadata = derivedMetadata(rollout, original, name, { routing, weight, annotations: annotations.value });
    if (!created) return create(INGRESSES, { apiVersion: INGRESSES.apiVersion, kind: INGRESSES.kind, metadata, spec });
    if (created.metadata.deletionTimestamp) return awaitDeletion(created);
    return edit(INGRESSES, created, (draft) => {
      followMetadata(draft, metadata);
      // A default class is filled in on creation, and may not be taken away.
      draft.spec = { ...spec, ingressClassName: spec.ingressClassName ?? draft.spec.ingressClassName };
    });
  }

  return {
    created,
    changed: created !== undefined,
    feedsCanary: created !== undefined,
    canaryWeight: created ? weightOf(created) : 0,
    problem(traffic) {
      if (!spec.rules && !spec.defaultBackend)
        return fault('RouteUnused', resource, `${resource} has no path that leads to Service/${sides.stable}`);
      const steps = distinct(traffic);
      const tooLarge = scripted ? tooLargeToPlan(resource, copied, steps.length, 'steps') : undefined;
      if (tooLarge) return tooLarge;
      for (const each of steps) {
        const annotations = annotate(copied, each);
        if (!('value' in annotations)) return annotations;
      }
      return undefined;
    },
    route(traffic) {
      const owners = created?.metadata.managedFields ?? [];
      const otherManager = owners.find(
        ({ manager, subresource }) => manager !== FIELD_MANAGER && !subresource,
      )?.manager;
      const lostRecord = lostOrigin(created);
      return [
        { ...ROUTE, resource, period, otherManager, lostRecord, needs: write(traffic), evidence: () => NO_STATUS },
      ];
    },
    restore: () => [removeCanaryIngress(input, created)],
  };
}

function leadsTo({ spec: { rules = [], defaultBackend } }: Ingress, service: string): boolean {
  const backends = rules.flatMap(({ http }) => http?.paths ?? []).map(({ backend }) => backend);
  return [defaultBackend, ...backends].some((backend) => backend?.service?.name === service);
}

export function canaryIngressOf({ objects, sides }: RouteInput, original: string): Ingress | undefined {
  return objects.created(INGRESSES).find((ingress) => {
    const origin = originOf(ingress);
    const forThisService = origin ? origin.routing?.service === sides.stable : leadsTo(ingress, sides.canary);
    return originalOf(ingress) === original && forThisService;
  });
}

export function removeCanaryIngress({ resource, period }: RouteInput, ingress: Ingress | undefined): GatedStep {
  const evidence = (): Evidence => (ingress ? awaitDeletion(ingress) : NO_STATUS);
  return { ...RESTORE, resource, period, needs: remove(INGRESSES, ingress), evidence };
}
