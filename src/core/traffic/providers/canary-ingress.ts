import { copiedMetadata } from '../../api/copied-metadata.js';
import { derivedMetadata, followMetadata, lostOrigin, originalOf, originOf } from '../../api/derived.js';
import { awaitDeletion, fault, type Wait } from '../../effects/outcome.js';
import type { Evidence, GatedStep } from '../../grace/gated-step.js';
import { digest, nonEmpty } from '../../objects/json.js';
import { INGRESSES, type Ingress, type IngressBackend } from '../../objects/kinds.js';
import { fitName, type Labels } from '../../objects/object.js';
import { create, edit, FIELD_MANAGER, remove, type Write } from '../../objects/write.js';
import type { Traffic } from '../capabilities.js';
import { backendsOf } from '../ingress-index.js';
import { distinct, tooLargeToPlan } from '../limits.js';
import { RESTORE, ROUTE, type Provider, type ProviderInput, type RouteInput } from '../provider.js';
import { noStatus } from '../rules/evidence.js';
import { stickinessOf } from '../sticky.js';
import type { NginxAffinity } from './nginx-affinity.js';

const NO_STATUS = noStatus('an Ingress');

/** Tells an ingress controller what a canary Ingress is to get, given the annotations copied from the original. */
export type Annotate = (copied: Labels, traffic: Traffic) => { value: Labels } | Wait;

export interface CanaryIngressOptions {
  scripted?: boolean;
  /** Whether the controller heeds a canary's `defaultBackend`. */
  splitsDefaultBackend?: boolean;
  /** Why no canary can be added to this Ingress, and the way out. */
  unfit?: (input: ProviderInput) => string | undefined;
  warnings?: (input: ProviderInput) => string[];
  affinity?: (input: ProviderInput) => NginxAffinity;
}

function canarySpec(original: Ingress, { sides }: RouteInput, splitsDefaultBackend = false): Ingress['spec'] {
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
  // Beside rules, nginx would give a canary's default backend to other applications, or drop the whole canary.
  const fallback = splitsDefaultBackend && rules.length === 0 ? retargeted(defaultBackend) : undefined;
  return { ingressClassName, tls, rules: nonEmpty(ours), defaultBackend: fallback };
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

/** A second Ingress with the original's paths to the stable Service, leading to the canary. Only `sticky` changes the original. */
export function canaryIngress(input: ProviderInput, annotate: Annotate, options: CanaryIngressOptions): Provider {
  const { scripted = false } = options;
  const { rollout, routing, resource, period, sides } = input;
  const affinity = options.affinity?.(input);
  const live = input.object as Ingress;
  const original = affinity ? { ...live, metadata: { ...live.metadata, annotations: affinity.authored } } : live;
  const created = canaryIngressOf(input, original.metadata.name);
  const spec = canarySpec(original, input, options.splitsDefaultBackend);
  const copied = copiedMetadata('annotations', original, routing);

  function unused(): Wait | undefined {
    if (spec.rules ?? spec.defaultBackend) return undefined;
    const message = `${resource} has no path that leads to Service/${sides.stable}`;
    return original.spec.defaultBackend?.service?.name === sides.stable
      ? fault('RouteUnfit', resource, `${message}, and its defaultBackend cannot be split. Add a path`)
      : fault('RouteUnused', resource, message);
  }

  function unfit(): Wait | undefined {
    const cause = options.unfit?.(input) ?? affinity?.unfit;
    return cause === undefined ? undefined : fault('RouteUnfit', resource, `${resource} ${cause}`);
  }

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
    patch: affinity?.patch,
    changed: created !== undefined || affinity?.changed === true,
    feedsCanary: created !== undefined,
    canaryWeight: created ? weightOf(created) : 0,
    problem(traffic) {
      const steps = distinct(traffic);
      const tooLarge = scripted ? tooLargeToPlan(resource, copied, steps.length, 'steps') : undefined;
      const refusal = unused() ?? tooLarge ?? unfit();
      if (refusal) return refusal;
      for (const each of steps) {
        const annotations = annotate(copied, each);
        if (!('value' in annotations)) return annotations;
      }
      return undefined;
    },
    warnings: () => [...(options.warnings?.(input) ?? []), ...(affinity?.warnings ?? [])],
    route(traffic) {
      const owners = created?.metadata.managedFields ?? [];
      const otherManager = owners.find(
        ({ manager, subresource }) => manager !== FIELD_MANAGER && !subresource,
      )?.manager;
      const lostRecord = affinity?.lostRecord ?? lostOrigin(created);
      // The cookie is there for as long as the weight is a split.
      const stickiness = stickinessOf(routing, traffic);
      const next = (): Write | Wait | undefined =>
        stickiness ? (affinity?.write(stickiness) ?? write(traffic)) : (write(traffic) ?? affinity?.write(undefined));
      return [
        {
          ...ROUTE,
          resource,
          period,
          otherManager,
          lostRecord,
          needs: unfit() ?? next(),
          evidence: () => NO_STATUS,
        },
      ];
    },
    redo: () => affinity?.redo(),
    restore() {
      const step = removeCanaryIngress(input, created);
      return [{ ...step, needs: step.needs ?? affinity?.write(undefined), lostRecord: affinity?.lostRecord }];
    },
  };
}

export function canaryIngressOf({ objects, sides }: RouteInput, original: string): Ingress | undefined {
  return objects.created(INGRESSES).find((ingress) => {
    const origin = originOf(ingress);
    const forThisService = origin
      ? origin.routing?.service === sides.stable
      : backendsOf(ingress).some(({ name }) => name === sides.canary);
    return originalOf(ingress) === original && forThisService;
  });
}

export function removeCanaryIngress({ resource, period }: RouteInput, ingress: Ingress | undefined): GatedStep {
  const evidence = (): Evidence => (ingress ? awaitDeletion(ingress) : NO_STATUS);
  return { ...RESTORE, resource, period, needs: remove(INGRESSES, ingress), evidence };
}
