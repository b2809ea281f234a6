import { quoted, type Field } from '../field.js';
import { afterPodPrefix, isPatternWith, rewriteMatchers, type Matcher, type Rewritten } from '../metrics/matchers.js';

/** Stays in a query until it is known what it stands for there. */
export const TARGET = '{{target}}';

/** Under Flagger the target is the canary, and `-primary` the stable side. Under Sluice the target is the stable side. */
export interface Sides {
  target: string;
  service: string;
  canaryDeployment: string | undefined;
  /** The label in which the pods have their revision. */
  hashLabel: 'pod_template_hash' | 'controller_revision_hash';
}

function forWorkload({ label, operator, value }: Matcher, { target, canaryDeployment }: Sides): Rewritten | undefined {
  if (value === `${target}-primary`) return canaryDeployment ? { value: target } : undefined;
  if (value !== target) return isPatternWith(value, target) ? undefined : { value };
  if (canaryDeployment) return { value: canaryDeployment };
  const isIstio = label === 'destination_workload' && operator?.startsWith('=');
  return isIstio ? { value, beside: 'destination_service_name="{{service}}"' } : undefined;
}

function forPods({ operator, value }: Matcher, { target, canaryDeployment, hashLabel }: Sides): Rewritten | undefined {
  const rest = afterPodPrefix(value, target);
  if (rest === undefined)
    return value.startsWith(`${target}-`) && !value.includes('-primary')
      ? { value }
      : value.includes(target)
        ? undefined
        : { value };
  if (canaryDeployment) return { value: canaryDeployment + rest };
  return operator && hashLabel === 'pod_template_hash' ? { value: `${target}-{{revision}}-.+` } : undefined;
}

function forApp({ operator, value }: Matcher, { target, hashLabel }: Sides): Rewritten | undefined {
  if (value !== target) return isPatternWith(value, target) || value === `${target}-primary` ? undefined : { value };
  return operator?.startsWith('=') ? { value, beside: `${hashLabel}="{{revision}}"` } : undefined;
}

/** The Service `NAME-canary` keeps its name and its side, and so does whatever is named after it. */
function isOfUnknownSide(text: string, { target, service }: Sides): boolean {
  const primaries = [TARGET, target, service].map((name) => `${name}-primary`);
  return text.replaceAll(`${TARGET}-canary`, '').includes(TARGET) || primaries.some((name) => text.includes(name));
}

function rewritten(matcher: Matcher, sides: Sides): Rewritten | undefined {
  const value = matcher.value.replaceAll(TARGET, sides.target);
  const filled = { ...matcher, value };
  switch (matcher.kind) {
    case 'workload':
      return forWorkload(filled, sides);
    case 'pod':
      return forPods(filled, sides);
    case 'app':
      return forApp(filled, sides);
    case 'service':
      return { value: value.replaceAll(`${sides.service}-primary`, sides.service) };
    case 'shared':
      return { value };
    case 'other':
      return isOfUnknownSide(matcher.value, sides) ? undefined : { value };
  }
}

/** Rewrites a query so that it reads the pods that it read under Flagger. */
export function forSameSide(field: Field, query: string, matchers: RegExp | undefined, sides: Sides): string {
  const advice =
    'and the converter cannot tell how to name the same side there. Select the new pods by {{revision}} or {{service}}';
  return rewriteMatchers(
    query,
    matchers,
    (matcher) =>
      rewritten(matcher, sides) ??
      field.refuse(`names the target or its primary in the label ${quoted(matcher.label)}, ${advice}`),
    (text) =>
      isOfUnknownSide(text, sides)
        ? field.refuse(`names the target or its primary, ${advice}`)
        : text.replaceAll(TARGET, sides.target),
  );
}
