import type { Labels } from '../../objects/object.js';
import type { SideNames } from '../provider.js';
import { sideNamed, type Side } from '../rules/dialect.js';

export interface StringMatch {
  exact?: string;
  prefix?: string;
  regex?: string;
}

export type Conditions = Record<string, StringMatch>;

export interface RequestMatch {
  uri?: StringMatch;
  headers?: Conditions;
  queryParams?: Conditions;
}

export type Headers = Partial<Record<'request' | 'response', { set?: Labels; add?: Labels; remove?: string[] }>>;

export interface Destination {
  destination: { host: string; subset?: string; port?: { number?: number } };
  weight?: number;
  headers?: Headers;
}

export interface Rule {
  name?: string;
  match?: RequestMatch[];
  rewrite?: { uri?: string };
  route?: Destination[];
  headers?: Headers;
  mirror?: object;
  mirrors?: (Pick<Destination, 'destination'> & { percentage?: { value: number } })[];
}

export function sideOf({ destination: { host, subset } }: Destination, sides: SideNames): Side | undefined {
  const [name, namespace = sides.namespace, zone = 'svc'] = host.split('.');
  if (namespace !== sides.namespace || zone !== 'svc') return undefined;
  return name === sides.stable && subset && subset === sides.subset ? 'canary' : sideNamed(name, sides);
}
