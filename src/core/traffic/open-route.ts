import { Duration } from 'luxon';
import { OWNER } from '../api/keys.js';
import { isCustomKind } from '../api/validate-routings.js';
import type { Pod } from '../objects/kinds.js';
import type { KubeObject, ResourceType } from '../objects/object.js';
import { isLive } from '../objects/pods.js';
import { selects } from '../objects/selector.js';
import type { Provider, ProviderInput, ProviderKind, RouteInput } from './provider.js';
import { absentRoute } from './providers/absent.js';
import { ACTION, AWS_ALB } from './providers/aws-alb.js';
import { canaryIngressOf } from './providers/canary-ingress.js';
import { INGRESS_CLASSES } from './providers/ingress-classes.js';
import { scriptedIngress, scriptedResource } from './providers/scripted.js';
import { ingressClassOf, providerFor, scriptKey, supportedKind } from './registry.js';
import type { RouteRef } from './route-refs.js';
import { routingPatch } from './routing-patch.js';
import type { ServiceSplit } from './services/service-split.js';

/** Scripts come and go, so what we find on a route says which provider has changed it. */
function kindOf(input: RouteInput, ref: RouteRef, type: ResourceType, object: KubeObject): ProviderKind | undefined {
  const [kind, key] = [providerFor(ref, input.objects.scripts), scriptKey(ref)];
  if (key === undefined) return kind;
  const { recorded, details } = routingPatch(input, type, object, [[]]);
  if (ref.via === 'ingress') {
    if (canaryIngressOf(input, ref.name)) return kind?.capabilities.addsRoute ? kind : scriptedIngress(key);
    if (!recorded) return kind;
    const hasAction = Object.keys(object.metadata.annotations ?? {}).some((each) => each.startsWith(ACTION));
    return ingressClassOf(ref) === 'nginx' && !hasAction ? INGRESS_CLASSES.nginx : AWS_ALB;
  }
  if (details?.changes) return scriptedResource(key);
  return (details?.splits && supportedKind(ref)?.provider) ?? kind;
}

/** The provider of a route as it is now, which may be missing or unreadable. */
export function openRoute(
  { rollout, objects, run }: Pick<ProviderInput, 'rollout' | 'objects' | 'run'>,
  ref: RouteRef,
  { sides, canaryLabels }: ServiceSplit,
  pods: Pod[],
): Provider {
  const { routing, name, resource } = ref;
  const period = Duration.fromObject({ seconds: Math.max(0, routing.gracePeriodSeconds) });
  const input = { rollout, routing, resource, objects, sides, period };
  const found = objects.typeOf(ref);
  const [type, unreadable] = found && 'reason' in found ? [undefined, found] : [found, undefined];
  const object = type && objects.get(type, name);
  // An author chooses the annotations of what Sluice creates, so an undo record on such an object may be forged.
  const usable = object && (isCustomKind(ref) || !object.metadata.labels?.[OWNER]);
  const kind = usable && kindOf(input, ref, type, object);
  if (!kind)
    return absentRoute(input, unreadable, type && ref.via === 'ingress' ? canaryIngressOf(input, name) : undefined);
  const canaryHasPods = (): boolean =>
    canaryLabels !== undefined && pods.some((pod) => isLive(pod) && selects(canaryLabels, pod.metadata.labels));
  return kind.open({ ...input, canaryExists: canaryLabels !== undefined, canaryHasPods, type, object, run });
}
