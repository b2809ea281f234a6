import { quoted, type Field } from '../field.js';
import {
  afterPodPrefix,
  isPatternWith,
  plainLabel,
  rewriteMatchers,
  type Matcher,
  type Rewritten,
} from '../metrics/matchers.js';
import { REVISION } from './arguments.js';

/** What tells the two sides apart before and after the conversion. */
export interface Sides {
  /** Argo names every pod after it. */
  rollout: string;
  workload: string;
  canaryDeployment: string | undefined;
  /** Of nginx. Argo puts its Rollout's name before that of each copy, and Sluice does not. */
  ingresses: string[];
  /** Those that no longer mark one side's pods. */
  roleLabels: string[];
  /** Those that no longer select one side. */
  unpinnedServices: string[];
}

export function withKubernetesHash(text: string): string {
  return text.replace(/rollouts[-_](?=pod[-_]template[-_]hash)/g, '');
}

export function refuseUnpinned(field: Field, text: string, { unpinnedServices }: Sides): void {
  const words: string[] = text.match(/[\w-]+/g) ?? [];
  const service = unpinnedServices.find((name) => words.includes(name));
  if (service) field.refuse(`names Service/${service}, which no longer selects one side alone`);
}

function forWorkload(field: Field, { label, operator, value }: Matcher, sides: Sides): Rewritten {
  const { rollout, workload, canaryDeployment } = sides;
  if (value !== rollout && !isPatternWith(value, rollout)) return { value };
  if (!canaryDeployment && (value === rollout || rollout === workload))
    return { value: value === rollout ? workload : value };
  if (!canaryDeployment || !operator || value !== rollout)
    return field.refuse(`selects both sides by ${label}, and the new pods now have a Deployment of their own`);
  return { operator: operator.startsWith('!') ? '!~' : '=~', value: `${workload}|${canaryDeployment}` };
}

function forPods(field: Field, { label, value }: Matcher, { rollout, workload, canaryDeployment }: Sides): Rewritten {
  const hashed = `${rollout}-${REVISION}`;
  if (value.includes(hashed)) return { value: value.replaceAll(hashed, `${canaryDeployment ?? workload}-${REVISION}`) };
  const rest = afterPodPrefix(value, rollout);
  if (rest === undefined) return { value };
  if (canaryDeployment && !/^-?(?:\.[*+]|[*%])/.test(rest))
    field.refuse(
      `has a pattern for ${label} that may not fit the new pods, whose names begin with ${canaryDeployment}`,
    );
  return { value: workload + rest };
}

/** Rewrites a query so that it reads the pods that it read under Argo. */
export function forSameSide(field: Field, query: string, matchers: RegExp | undefined, sides: Sides): string {
  refuseUnpinned(field, query, sides);
  const renamed = sides.ingresses.reduce(
    (text, name) => text.replaceAll(`${sides.rollout}-${name}-canary`, `${name}-canary`),
    withKubernetesHash(query),
  );
  return rewriteMatchers(renamed, matchers, (matcher) => {
    const { kind, label, value } = matcher;
    const role = sides.roleLabels.find((key) =>
      [plainLabel(key), `label${plainLabel(key)}`].includes(plainLabel(label)),
    );
    if (role)
      field.refuse(
        `selects by the label ${quoted(role)}, which no longer marks one side. Use pod_template_hash="${REVISION}"`,
      );
    if (kind === 'workload') return forWorkload(field, matcher, sides);
    return kind === 'pod' || value.includes(REVISION) ? forPods(field, matcher, sides) : { value };
  });
}
