import { fault, type Wait } from '../../effects/outcome.js';
import { HOLDS, type GatedStep } from '../../grace/gated-step.js';
import { omit } from '../../objects/json.js';
import type { KubeObject, Labels } from '../../objects/object.js';
import { selects } from '../../objects/selector.js';
import type { ReversiblePatch } from '../../undo/reversible-patch.js';
import type { SideNames } from '../provider.js';
import { mayBeChanged, type RouteRef } from '../route-refs.js';
import { routingPatch } from '../routing-patch.js';
import { noStatus } from '../rules/evidence.js';
import { missingEndpoints } from './endpoints.js';
import { EXPOSE, PIN, UNPIN, WITHDRAW, type ServiceSplit, type Narrowing } from './service-split.js';
import { StableService, type ServiceSplitInput } from './stable-service.js';

const SUBSETS = ['spec', 'subsets'];

interface Subset {
  name: string;
  labels?: Labels;
}

interface DestinationRule extends KubeObject {
  spec?: { subsets?: Subset[] };
}

/**
 * For `disableGenerateCanaryService`: the user's Service keeps all pods. The subsets of an Istio DestinationRule then
 * do what two Services would. With no such rule, telling the pods apart is left to the user's script.
 */
export class OneService implements ServiceSplit {
  readonly sides: SideNames;
  readonly stableResource: string;
  readonly canaryResource: string;
  readonly created = undefined;
  private readonly service: StableService;
  private readonly subsets: Subset[] | undefined;
  private readonly patches: Record<'pin' | 'canary', ReversiblePatch> | undefined;
  private readonly unusable: Wait | undefined;

  constructor(
    private readonly input: ServiceSplitInput,
    ref: RouteRef | undefined,
  ) {
    const { rollout, routing, objects } = input;
    this.service = new StableService(input);
    this.stableResource = ref?.resource ?? this.service.resource;
    this.canaryResource = `${this.stableResource}/canary`;
    const type = ref && objects.typeOf(ref);
    const rule = ref && type && 'plural' in type ? objects.get<DestinationRule>(type, ref.name) : undefined;
    if (rule && type && 'plural' in type) {
      this.subsets = rule.spec?.subsets;
      this.patches = {
        pin: routingPatch(input, type, rule, [SUBSETS]),
        canary: routingPatch({ ...input, slot: 'canary' }, type, rule, [SUBSETS]),
      };
    } else if (ref) {
      this.unusable =
        type && 'reason' in type
          ? type
          : fault('RouteMissing', this.stableResource, `${this.stableResource} does not exist`);
    }
    const free = this.subsets?.some(({ name }) => name === 'canary') ? 'sluice-canary' : 'canary';
    const subset = ref && (this.patches?.canary.details?.subsets?.[0] ?? free);
    this.sides = { namespace: rollout.metadata.namespace, stable: routing.service, canary: routing.service, subset };
  }

  get pinned(): boolean {
    return this.patches?.pin.recorded ?? false;
  }

  get pinnedTo(): string | undefined {
    return this.subsets?.find((subset) => this.isPinned(subset))?.labels?.[this.input.workload.hashLabel];
  }

  get exposed(): Labels | undefined {
    return this.patches?.canary.recorded
      ? (this.subsets?.find(({ name }) => name === this.sides.subset)?.labels ?? {})
      : undefined;
  }

  get serves(): boolean {
    const { exposed, sides, subsets } = this;
    if (!sides.subset) return true;
    return (
      exposed !== undefined &&
      subsets?.some(({ name }) => name === sides.subset) === true &&
      !this.lacksEndpoints(() => exposed, 1)
    );
  }

  problem(podLabels: Labels | undefined): Wait | undefined {
    return this.service.problem(podLabels) ?? this.unusable;
  }

  lacksEndpoints(narrow: Narrowing, needed: number): Wait | undefined {
    return missingEndpoints(this.service.resource, this.service.state, this.input.workload.pods, narrow({}), needed);
  }

  pin(revision: string): GatedStep[] {
    const { hashLabel, labels: podLabels } = this.input.workload;
    const unpinned = this.unpinned() ?? [];
    const ours = unpinned.filter(({ name, labels = {} }) => name !== this.sides.subset && selects(labels, podLabels));
    const value = unpinned.map((subset) =>
      ours.includes(subset) ? { ...subset, labels: { ...subset.labels, [hashLabel]: revision } } : subset,
    );
    return this.step(
      PIN,
      this.stableResource,
      this.patches?.pin.set([{ path: SUBSETS, value }], { subsets: ours.map(({ name }) => name) }),
    );
  }

  unpin(): GatedStep[] {
    return this.step(
      UNPIN,
      this.stableResource,
      this.unreadable(this.stableResource) ?? this.patches?.pin.undo([{ path: SUBSETS, value: this.unpinned() }]),
    );
  }

  expose(narrow: Narrowing): GatedStep[] {
    const { subset: name = '' } = this.sides;
    const ours = { name, labels: narrow({}) };
    const subsets = this.subsets ?? [];
    const value = subsets.some((each) => each.name === name)
      ? subsets.map((each) => (each.name === name ? ours : each))
      : [...subsets, ours];
    const needs = this.patches?.canary.set([{ path: SUBSETS, value }], { subsets: [name] });
    return [
      {
        ...EXPOSE,
        resource: this.canaryResource,
        period: this.input.period,
        needs,
        evidence: () => this.lacksEndpoints(narrow, 1) ?? HOLDS,
      },
    ];
  }

  withdraw(): GatedStep[] {
    const value = this.subsets?.filter(({ name }) => name !== this.sides.subset);
    return this.step(
      WITHDRAW,
      this.canaryResource,
      this.unreadable(this.canaryResource) ?? this.patches?.canary.undo([{ path: SUBSETS, value }]),
    );
  }

  /** A DestinationRule that is gone needs no undoing, but one that cannot be read may still have our change. */
  private unreadable(resource: string): Wait | undefined {
    const { unusable, input } = this;
    return unusable?.reason === 'RouteUnreadable' && mayBeChanged(input.rollout, resource) ? unusable : undefined;
  }

  private isPinned({ name }: Subset): boolean {
    return this.patches?.pin.details?.subsets?.includes(name) ?? false;
  }

  private unpinned(): Subset[] | undefined {
    return this.subsets?.map((subset) => {
      const labels = omit(subset.labels, this.input.workload.hashLabel);
      return this.isPinned(subset)
        ? { ...subset, labels: Object.keys(labels).length > 0 ? labels : undefined }
        : subset;
    });
  }

  private step(kind: Pick<GatedStep, 'name' | 'action'>, resource: string, needs: GatedStep['needs']): GatedStep[] {
    if (!this.sides.subset) return [];
    return [
      {
        ...kind,
        resource,
        needs,
        period: this.input.period,
        otherManager: this.patches?.pin.otherManager(),
        evidence: () => noStatus('Istio'),
      },
    ];
  }
}
