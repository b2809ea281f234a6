import { copiedAnnotations, derivedMetadata, followMetadata, originOf } from '../../api/derived.js';
import { awaitDeletion, fault, type Wait } from '../../effects/outcome.js';
import type { GatedStep } from '../../grace/gated-step.js';
import { digest } from '../../objects/json.js';
import { INGRESSES, type Ingress, type IngressBackend } from '../../objects/kinds.js';
import { fitName } from '../../objects/names.js';
import type { Labels } from '../../objects/object.js';
import { create, edit, FIELD_MANAGER, remove, type Write } from '../../objects/write.js';
import { RESTORE, ROUTE, type Provider, type ProviderInput, type Traffic } from '../provider.js';
import { noStatus } from '../rules/evidence.js';

/** How an ingress controller is told what a canary Ingress is to get. */
export interface IngressClass {
  /** The canary's annotations, given those copied from the original. */
  annotate(copied: Labels, traffic: Traffic): { value: Labels } | Wait;
  /** A script may spell the weight in any way, so we record it ourselves. */
  scripted?: boolean;
}

/** A second Ingress with the original's paths to the stable Service, leading to the canary. The original is never changed. */
export class CanaryIngress implements Provider {
  readonly created: Ingress | undefined;
  private readonly original: Ingress;

  constructor(
    private readonly ingressClass: IngressClass,
    private readonly input: ProviderInput,
  ) {
    this.original = input.object as Ingress;
    this.created = canaryIngressOf(input, input.object.metadata.name);
  }

  get changed(): boolean {
    return this.created !== undefined;
  }

  get feedsCanary(): boolean {
    return this.changed;
  }

  get canaryWeight(): number {
    if (!this.created) return 0;
    const annotations = Object.entries(this.created.metadata.annotations ?? {});
    const annotated = annotations.find(([key]) => key.endsWith('.ingress.kubernetes.io/canary-weight'))?.[1];
    return Math.max(0, (originOf(this.created)?.weight ?? Number(annotated)) || 0);
  }

  problem(traffic: Traffic[]): Wait | undefined {
    const { resource, sides } = this.input;
    const { rules, defaultBackend } = this.spec();
    if (!rules && !defaultBackend)
      return fault('RouteUnused', resource, `${resource} has no path that leads to Service/${sides.stable}`);
    for (const each of traffic) {
      const wanted = this.wanted(each);
      if ('reason' in wanted) return wanted;
    }
    return undefined;
  }

  route(traffic: Traffic): GatedStep[] {
    const { resource, period } = this.input;
    const otherManager = this.created?.metadata.managedFields?.find(
      ({ manager, subresource }) => manager !== FIELD_MANAGER && !subresource,
    )?.manager;
    return [
      { ...ROUTE, resource, period, otherManager, needs: this.write(traffic), evidence: () => noStatus('an Ingress') },
    ];
  }

  restore(): GatedStep[] {
    return [removeCanaryIngress(this.input, this.created)];
  }

  private write(traffic: Traffic): Write | Wait | undefined {
    const wanted = this.wanted(traffic);
    if ('reason' in wanted) return wanted;
    if (!this.created) return create(INGRESSES, wanted);
    if (this.created.metadata.deletionTimestamp) return awaitDeletion(this.created);
    return edit(INGRESSES, this.created, (draft) => {
      followMetadata(draft, wanted.metadata);
      // A default class is filled in on creation, and may not be taken away.
      draft.spec = { ...wanted.spec, ingressClassName: wanted.spec.ingressClassName ?? draft.spec.ingressClassName };
    });
  }

  private wanted(traffic: Traffic): Ingress | Wait {
    const { rollout, routing, sides, objects } = this.input;
    const { name } = this.original.metadata;
    const usual = fitName(name, '-canary');
    const taken = objects.get(INGRESSES, usual) !== undefined;
    const own =
      this.created?.metadata.name ??
      (taken ? fitName(name, `-canary-${digest([rollout.metadata.name, sides.stable], 5)}`) : usual);
    const annotations = this.ingressClass.annotate(copiedAnnotations(this.original, routing), traffic);
    if (!('value' in annotations)) return annotations;
    const weight = this.ingressClass.scripted ? traffic.weight : undefined;
    const metadata = derivedMetadata(rollout, this.original, own, { routing, weight, annotations: annotations.value });
    return { apiVersion: INGRESSES.apiVersion, kind: INGRESSES.kind, metadata, spec: this.spec() };
  }

  private spec(): Ingress['spec'] {
    const { sides } = this.input;
    const { ingressClassName, tls, rules = [], defaultBackend } = this.original.spec;
    const retargeted = ({ service }: IngressBackend = {}): IngressBackend | undefined =>
      service?.name === sides.stable ? { service: { ...service, name: sides.canary } } : undefined;
    const ours = rules.flatMap((rule) => {
      const paths = (rule.http?.paths ?? []).flatMap((path) => {
        const backend = retargeted(path.backend);
        return backend ? [{ ...path, backend }] : [];
      });
      return paths.length > 0 ? [{ ...rule, http: { paths } }] : [];
    });
    return {
      ingressClassName,
      tls,
      rules: ours.length > 0 ? ours : undefined,
      defaultBackend: retargeted(defaultBackend),
    };
  }
}

export function canaryIngressOf(
  { objects, sides }: Pick<ProviderInput, 'objects' | 'sides'>,
  original: string,
): Ingress | undefined {
  return objects.created(INGRESSES).find((ingress) => {
    const origin = originOf(ingress);
    return origin?.original === original && origin.routing?.service === sides.stable;
  });
}

export function removeCanaryIngress(
  { resource, period }: Pick<ProviderInput, 'resource' | 'period'>,
  ingress: Ingress | undefined,
): GatedStep {
  return {
    ...RESTORE,
    resource,
    period,
    needs: remove(INGRESSES, ingress),
    evidence: () => (ingress ? awaitDeletion(ingress) : noStatus('an Ingress')),
  };
}
