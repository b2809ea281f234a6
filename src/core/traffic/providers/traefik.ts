import { isRecord, omit } from '../../objects/json.js';
import { WEIGHTS_ONLY } from '../capabilities.js';
import type { SideNames } from '../provider.js';
import { sideNamed, type Mirror, type Side, type Sticky } from '../rules/dialect.js';
import { noStatus } from '../rules/evidence.js';
import { ruleProvider } from '../rules/rule-provider.js';
import { cookieNameWithId, hasStickyId } from '../sticky.js';

interface Member {
  name: string;
  kind?: string;
  namespace?: string;
  port?: number | string;
  weight?: number;
}

interface Spec {
  weighted?: { services?: Member[]; sticky?: { cookie?: { name?: string } } };
  mirroring?: Member & { mirrors?: (Member & { percent?: number })[] };
}

function sideOf({ name, kind = 'Service', namespace }: Member, sides: SideNames): Side | undefined {
  return kind === 'Service' && (namespace ?? sides.namespace) === sides.namespace ? sideNamed(name, sides) : undefined;
}

function membersOf({ weighted }: Spec): Member[] {
  return Array.isArray(weighted?.services) ? weighted.services : [];
}

const STICKY: Sticky<Spec> = {
  add: (specs, { stickiness, weight, withWeight }) =>
    specs.map((spec) => {
      const split = withWeight(spec, weight);
      const cookie = {
        name: cookieNameWithId(stickiness),
        maxAge: stickiness.maxAgeSeconds,
        httpOnly: true,
        sameSite: 'lax',
      };
      return { ...split, weighted: { ...split.weighted, sticky: { cookie } } };
    }),
  without: (specs, sides) =>
    specs.map((spec) =>
      hasStickyId(spec.weighted?.sticky?.cookie?.name) && membersOf(spec).some((each) => sideOf(each, sides))
        ? { ...spec, weighted: { ...spec.weighted, sticky: undefined } }
        : spec,
    ),
  usersOwn: (specs) => (specs.some(({ weighted }) => weighted?.sticky?.cookie) ? 'weighted.sticky' : undefined),
};

/** A TraefikService is of one type, so its only member becomes the main service of a `mirroring`, and later goes back. */
const MIRROR: Mirror<Spec, Member> = {
  add: (spec, canary, percent) => ({
    ...spec,
    weighted: undefined,
    mirroring: { name: '', ...membersOf(spec)[0], mirrors: [{ ...canary, weight: undefined, percent }] },
  }),
  without({ mirroring, ...spec }, sides) {
    if (!mirroring?.mirrors?.some((each) => sideOf(each, sides) === 'canary')) return { ...spec, mirroring };
    const member = { ...omit<unknown>({ ...mirroring }, 'mirrors', 'mirrorBody', 'maxBodySize'), name: mirroring.name };
    return { ...spec, weighted: spec.weighted ?? { services: [member] } };
  },
  unfit: (specs) =>
    specs.some(({ weighted, mirroring }) => weighted?.sticky ?? mirroring)
      ? 'has weighted.sticky or mirroring beside its one member, and a step that mirrors could not keep that. Remove it'
      : undefined,
};

/** The one rule is the spec. */
export const TRAEFIK_SERVICE = ruleProvider<Spec, Member>({
  title: 'a TraefikService',
  capabilities: WEIGHTS_ONLY,
  paths: () => [['spec']],
  codec: { field: 'services', read: (value) => (isRecord(value) ? [value] : []), write: ([spec]) => spec },
  ruleId: () => '',
  backends: membersOf,
  withBackends: (spec, services) => ({ ...spec, weighted: { ...spec.weighted, services } }),
  backendId: ({ kind = 'Service', namespace = '', name, port = '' }) => `${kind}/${namespace}/${name}:${port}`,
  sideOf,
  onSide: (member, sides, side) => ({ ...member, name: sides[side] }),
  weightOf: ({ weight = 1 }) => Math.max(weight, 0),
  maxWeight: 1_000_000,
  // Traefik drops the whole TraefikService if any member has no endpoints, whatever its weight.
  dropsZeroWeight: true,
  sticky: STICKY,
  mirror: MIRROR,
  evidence: () => noStatus('Traefik'),
});
