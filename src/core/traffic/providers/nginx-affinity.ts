import { omit } from '../../objects/json.js';
import type { Ingress } from '../../objects/kinds.js';
import type { Labels } from '../../objects/object.js';
import type { Write } from '../../objects/write.js';
import type { ReversiblePatch } from '../../undo/reversible-patch.js';
import type { Field } from '../../undo/undo-record.js';
import { backendsOf } from '../ingress-index.js';
import type { ProviderInput } from '../provider.js';
import { routingPatch } from '../routing-patch.js';
import { cookieNameWithId, hasStickyId, ownAffinityWarning, type Stickiness } from '../sticky.js';

export const NGINX_PREFIX = 'nginx.ingress.kubernetes.io/';
const [TYPE, NAME, MAX_AGE, PATH] = [
  `${NGINX_PREFIX}affinity`,
  `${NGINX_PREFIX}session-cookie-name`,
  `${NGINX_PREFIX}session-cookie-max-age`,
  `${NGINX_PREFIX}session-cookie-path`,
];
const KEYS = [TYPE, NAME, MAX_AGE, PATH];

const pathOf = (key: string): string[] => ['metadata', 'annotations', key];

function fieldsOf(values: Labels): Field[] {
  return KEYS.map((key) => ({ path: pathOf(key), value: values[key] }));
}

/** Cookie affinity on the user's Ingress, which is where nginx reads it for both sides. */
export class NginxAffinity {
  readonly patch: ReversiblePatch;
  /** The Ingress's annotations without ours. */
  readonly authored: Labels;
  private readonly originals: Labels;

  constructor(private readonly input: ProviderInput) {
    const { annotations: live = {} } = input.object.metadata;
    this.patch = routingPatch(input, input.type, input.object, KEYS.map(pathOf));
    const { originals = {}, written } = this.patch.details?.affinity ?? {};
    const marked = hasStickyId(live[NAME]) && this.patch.others.length === 0;
    // With a cookie name that they have set since, the user has turned affinity on themselves.
    const takenOver = !marked && live[NAME] !== originals[NAME];
    const isOurs = (key: string): boolean =>
      written ? live[key] === written[key] && !(takenOver && key === TYPE) : marked;
    const entries = KEYS.map((key) => [key, isOurs(key) ? originals[key] : live[key]] as const);
    this.originals = Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined));
    this.authored = { ...omit(live, ...KEYS), ...this.originals };
  }

  get changed(): boolean {
    return this.patch.recorded || this.lostRecord !== undefined;
  }

  /** Why the routing cannot be sticky, and the way out. */
  get unfit(): string | undefined {
    const { routing, object, sides } = this.input;
    if (!routing.sticky) return undefined;
    if (this.authored[`${NGINX_PREFIX}affinity-canary-behavior`] === 'legacy')
      return 'has affinity-canary-behavior: legacy, which draws a side at each request. Remove that, or sticky';
    const upstreams = new Set(
      backendsOf(object as Ingress).map(({ name, port }) => `${name}:${port?.number ?? port?.name ?? ''}`),
    );
    return upstreams.size > 1 && !this.isUsers
      ? `leads to more than one port or Service, and nginx would give them all the one cookie of sticky. Give that port of Service/${sides.stable} an Ingress of its own`
      : undefined;
  }

  get warnings(): string[] {
    return this.input.routing.sticky && this.isUsers
      ? [ownAffinityWarning(this.input.resource, 'cookie affinity')]
      : [];
  }

  get lostRecord(): string | undefined {
    const hasOurs = !this.patch.details && hasStickyId(this.input.object.metadata.annotations?.[NAME]);
    return hasOurs && this.patch.others.length === 0
      ? 'any session-cookie annotations of your own cannot be restored'
      : undefined;
  }

  /** The next write towards this stickiness, or towards none. */
  write(stickiness: Stickiness | undefined): Write | undefined {
    if (!stickiness || this.isUsers) return this.patch.undo(fieldsOf(this.originals));
    const { id, maxAgeSeconds } = stickiness;
    const written = {
      [TYPE]: 'cookie',
      [NAME]: cookieNameWithId(stickiness),
      [MAX_AGE]: String(maxAgeSeconds),
      [PATH]: '/',
    };
    return this.patch.set(fieldsOf(written), {
      sticky: { id, maxAgeSeconds },
      affinity: { originals: this.originals, written },
    });
  }

  /** Writes the recorded cookie again, whatever has become of the canary Ingress. */
  redo(): Write | undefined {
    const [{ sticky }, recorded] = [this.input.routing, this.patch.details?.sticky];
    return sticky && recorded && this.write({ ...sticky, ...recorded });
  }

  private get isUsers(): boolean {
    return this.originals[TYPE] === 'cookie';
  }
}
