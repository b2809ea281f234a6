import { derivedMetadata, followMetadata, originOf } from '../../api/derived.js';
import { routingsOf } from '../../api/rollout.js';
import { awaitDeletion, type Wait } from '../../effects/outcome.js';
import { HOLDS, type Evidence, type GatedStep } from '../../grace/gated-step.js';
import { digest } from '../../objects/json.js';
import { SERVICES, type Service } from '../../objects/kinds.js';
import { fitName, resourceId } from '../../objects/names.js';
import type { Labels } from '../../objects/object.js';
import { create, edit, remove, type Write } from '../../objects/write.js';
import { otherOwners } from '../../undo/field-owners.js';
import type { SideNames } from '../provider.js';
import { missingEndpoints, serviceState, type ServiceState } from './endpoints.js';
import { EXPOSE, WITHDRAW, type ServiceSplit, type Narrowing } from './service-split.js';
import { StableService, type ServiceSplitInput } from './stable-service.js';

/** The user's Service, pinned to the stable pods, and one that Sluice makes for the new pods. */
export class TwoServices implements ServiceSplit {
  readonly sides: SideNames;
  readonly stableResource: string;
  readonly canaryResource: string;
  readonly created: Service | undefined;
  private readonly stable: StableService;
  private readonly canary: ServiceState;

  constructor(private readonly input: ServiceSplitInput) {
    const { rollout, routing, objects } = input;
    const { service } = routing;
    this.stable = new StableService(input);
    this.created = objects.created(SERVICES).find((each) => originOf(each)?.original === service);
    this.canary = serviceState(objects, this.created);
    const usual = fitName(service, '-canary');
    const free = (): string =>
      objects.get(SERVICES, usual) ? fitName(service, `-canary-${digest(rollout.metadata.name, 5)}`) : usual;
    this.sides = {
      namespace: rollout.metadata.namespace,
      stable: service,
      canary: this.created?.metadata.name ?? free(),
    };
    this.stableResource = this.stable.resource;
    this.canaryResource = resourceId(SERVICES, this.sides.canary);
  }

  get pinned(): boolean {
    return this.stable.changed;
  }

  get pinnedTo(): string | undefined {
    return this.stable.pinnedTo;
  }

  get exposed(): Labels | undefined {
    return this.created && (this.created.spec.selector ?? {});
  }

  get serves(): boolean {
    return !this.lacksEndpoints(() => this.exposed ?? {}, 1);
  }

  problem(podLabels: Labels | undefined): Wait | undefined {
    return this.stable.problem(podLabels);
  }

  lacksEndpoints(narrow: Narrowing, needed: number): Wait | undefined {
    return missingEndpoints(
      this.canaryResource,
      this.canary,
      this.input.workload.pods,
      narrow(this.stable.authoredSelector ?? {}),
      needed,
    );
  }

  pin(revision: string): GatedStep[] {
    return [this.stable.pin(revision)];
  }

  unpin(): GatedStep[] {
    return [this.stable.restore()];
  }

  expose(narrow: Narrowing): GatedStep[] {
    const { created, stable } = this;
    if (!stable.state.service) return [];
    return [
      {
        ...EXPOSE,
        resource: this.canaryResource,
        needs: this.write(stable.state.service, narrow(stable.authoredSelector ?? {})),
        evidence: () => this.lacksEndpoints(narrow, 1) ?? HOLDS,
        period: this.input.period,
        otherManager: created && otherOwners(created, ['spec', 'selector'])[0]?.manager,
      },
    ];
  }

  withdraw(): GatedStep[] {
    const { created } = this;
    const evidence = (): Evidence => (created ? awaitDeletion(created) : HOLDS);
    return [
      {
        ...WITHDRAW,
        resource: this.canaryResource,
        needs: remove(SERVICES, created),
        evidence,
        period: this.input.period,
      },
    ];
  }

  /** A proxy inside the cluster needs no node port. A cloud's load balancer may, if the original has one. */
  private spec({ spec }: Service, selector: Labels): Service['spec'] {
    const { rollout, routing } = this.input;
    const fromOutside = routingsOf(rollout).some(
      ({ service, ingress }) => service === routing.service && ingress?.classType?.endsWith('-alb'),
    );
    const type = fromOutside && spec.ports?.some(({ nodePort }) => nodePort) ? 'NodePort' : 'ClusterIP';
    const allocated = type === 'NodePort' ? this.created?.spec.ports : undefined;
    return {
      type,
      selector,
      ports: spec.ports?.map((port) => ({
        ...port,
        nodePort: allocated?.find(({ name }) => name === port.name)?.nodePort,
      })),
      sessionAffinity: spec.sessionAffinity,
      sessionAffinityConfig: spec.sessionAffinityConfig,
      publishNotReadyAddresses: spec.publishNotReadyAddresses,
    };
  }

  private write(original: Service, selector: Labels): Write | Wait | undefined {
    const { rollout, routing } = this.input;
    const spec = this.spec(original, selector);
    const metadata = derivedMetadata(rollout, original, this.sides.canary, { routing });
    if (!this.created) {
      const { clusterIP, ipFamilyPolicy, ipFamilies } = original.spec;
      const fixed = { clusterIP: clusterIP === 'None' ? clusterIP : undefined, ipFamilyPolicy, ipFamilies };
      return create(SERVICES, {
        apiVersion: SERVICES.apiVersion,
        kind: SERVICES.kind,
        metadata,
        spec: { ...spec, ...fixed },
      });
    }
    if (this.created.metadata.deletionTimestamp) return awaitDeletion(this.created);
    return edit(SERVICES, this.created, (draft) => {
      followMetadata(draft, metadata);
      Object.assign(draft.spec, spec);
    });
  }
}
