import { fill, templateError, type Side } from './template.js';

/** How the queries of a type of source are spelt. */
export interface QueryLanguage {
  /** What is wrong with a check's query, as a clause that follows the field's name. */
  templateError(template: string): string | undefined;
  /** Fills in a template that has no error. Throws if a value cannot be made to stay text. */
  fill(template: string, side: Side, rangeSeconds: number): string;
}

export const PROMQL: QueryLanguage = { templateError, fill };

/** What a decision knows of a source. Its address and its credentials stay in the controller. */
export interface Source {
  /** Only a source of `PROMQL` has the raw samples that a comparison needs. */
  language: QueryLanguage;
  /** How long a sample may take to be stored. No window is read before its end is this old. */
  delaySeconds: number;
  /** The length of its buckets, if it has any. A window then begins and ends where a bucket does. */
  bucketSeconds?: number;
}

export interface Sources {
  /** Unset where they cannot be listed. */
  readonly names?: string[];
  /** With no name, the default. A clause says why a Rollout of that namespace cannot use it. */
  find(name: string | undefined, namespace: string): Source | string;
}

/** Stands for a source that cannot be known, or used. What is asked of it fails where its errors are known. */
const UNKNOWN: Source = { language: { templateError: () => undefined, fill: (template) => template }, delaySeconds: 0 };
const UNSET_DEFAULT: Source = { language: PROMQL, delaySeconds: 0 };

export function sourceFor(sources: Sources | undefined, name: string | undefined, namespace: string): Source {
  const found = sources?.find(name, namespace);
  if (typeof found === 'object') return found;
  return name === undefined ? UNSET_DEFAULT : UNKNOWN;
}

export function cannotCompare({ language }: Source): boolean {
  return language !== PROMQL && language !== UNKNOWN.language;
}
