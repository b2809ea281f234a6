import type { GatedStep } from '../grace/gated-step.js';
import { applyPatch } from '../objects/apply-patch.js';
import { sameKind, type KubeObject } from '../objects/object.js';
import type { Traffic } from './capabilities.js';
import { distinct } from './limits.js';
import type { Provider } from './provider.js';
import type { Routing } from './routing.js';
import type { ServiceSplit } from './services/service-split.js';

/** One change of a release's, as the writes that a Routing needs in order to have it. */
type Change = (routing: Routing) => GatedStep['needs'][];

const needsOf = (steps: GatedStep[] = []): GatedStep['needs'][] => steps.map(({ needs }) => needs);

function splitChanges({ pinnedTo, canaryLabels }: ServiceSplit, index: number): Change[] {
  return [
    ({ splits }) => needsOf(pinnedTo === undefined ? [] : splits[index]?.pin(pinnedTo)),
    ({ splits }) => needsOf(canaryLabels && splits[index]?.createCanary(() => canaryLabels)),
  ];
}

/** Status may be ahead of the route or behind it, so the route itself says which traffic it has. */
function routeChanges(provider: Provider, index: number, candidates: Traffic[]): Change[] {
  if (!provider.patch?.details) return [];
  if (provider.redo) return [({ providers }) => [providers[index]?.redo?.()]];
  const weight = provider.canaryWeight;
  const { sticky, mirror } = provider.patch.details;
  const recorded = { weight, mirror, stickyId: sticky?.id };
  const inPlace = distinct([
    ...candidates.map((each) => (each.matches ? each : { ...each, ...recorded })),
    recorded,
  ]).find((traffic) => !needsOf(provider.route(traffic)).some(Boolean));
  return inPlace ? [({ providers }) => needsOf(providers[index]?.route(inPlace))] : [];
}

/**
 * Someone's update of a Service or route, with the pin or the split that it had before. `open` gives the Routing as it
 * would be with that version of the object, and `candidates` are the kinds of traffic that the release can ask for.
 */
export function reapply(
  open: (object: KubeObject) => Routing,
  before: KubeObject,
  after: KubeObject,
  candidates: Traffic[],
): KubeObject {
  const earlier = open(before);
  const changes = [
    // A record outlasts its change by one write.
    ...earlier.splits.flatMap(splitChanges).filter((change) => !change(earlier).some(Boolean)),
    ...earlier.providers.flatMap((provider, index) => routeChanges(provider, index, candidates)),
  ];
  let draft = after;
  for (const change of changes) {
    for (const needs of change(open(draft))) {
      const isPatch = needs && 'verb' in needs && needs.verb === 'patch';
      if (isPatch && sameKind(needs.type, draft) && needs.name.name === draft.metadata.name)
        draft = applyPatch(draft, needs.patch);
    }
  }
  return draft;
}
