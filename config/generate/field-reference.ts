import { isDeepStrictEqual } from 'node:util';
import { allCrds } from '../../src/core/api/crd.js';
import { code, markdownTable, plain } from './markdown.js';

/** The parts of a structural schema that the reference tells of. */
interface Schema {
  type?: string;
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  additionalProperties?: Schema;
  enum?: unknown[];
  default?: unknown;
  format?: string;
  minimum?: number;
  maximum?: number;
  maxLength?: number;
  maxItems?: number;
  'x-kubernetes-int-or-string'?: boolean;
}

interface CrdSpec {
  group: string;
  scope: string;
  names: { kind: string };
  versions: { name: string; storage: boolean; schema: { openAPIV3Schema: Schema } }[];
}

interface Section {
  title: string;
  object: Schema;
}

const INTRODUCTION = `# Fields

<!-- Generated from the schemas in src/core/api by "npm run generate". -->

This page lists every field of Sluice's resources, as \`kubectl explain\` does. [Releases](releases.md) says how the fields of a Rollout work together, and [limits](limits.md) has the limits that no schema states. Fields marked _internal_ are the controller's own records: do not read or edit them.
`;

/** The controller's own records, wherever in status they are. Their inner fields are left out. */
const INTERNAL = new Set([
  'position',
  'progress',
  'graceExpectations',
  'requestedBy',
  'checkRun',
  'applied',
  'digest',
  'logLikelihoods',
  'earlierRestarts',
  'warmPods',
]);

/** An object with more fields than this, inner ones included, gets a section of its own. */
const MOST_INLINE_FIELDS = 4;
const INT32_BOUND = 2 ** 31 - 1;

const fieldsOf = (schema: Schema): [string, Schema][] => Object.entries((schema.items ?? schema).properties ?? {});

function countFields(schema: Schema): number {
  return fieldsOf(schema).reduce((count, [, field]) => count + 1 + countFields(field), 0);
}

function rangeOf({ minimum, maximum }: Schema): string {
  const [from, to] = [minimum, maximum].map((bound) => (Math.abs(bound ?? Infinity) < INT32_BOUND ? bound : undefined));
  return `${from === undefined ? '' : ` from ${from}`}${to === undefined ? '' : ` to ${to}`}`;
}

function typeOf(schema: Schema): string {
  const { type = 'any', items, additionalProperties, maxItems, maxLength } = schema;
  if (schema['x-kubernetes-int-or-string']) return 'integer or string';
  if (schema.enum) return code(schema.enum);
  if (schema.format === 'date-time') return 'time';
  if (items) return `list${maxItems ? ` (up to ${maxItems})` : ''}${items.properties ? '' : ` of ${typeOf(items)}`}`;
  if (additionalProperties) return `map of ${typeOf(additionalProperties)}`;
  return maxLength ? `${type} (up to ${maxLength} characters)` : type + rangeOf(schema);
}

function link({ title }: Section): string {
  const anchor = title.toLowerCase().replaceAll(' ', '-');
  return `[${title}](#${anchor.replace(/[^\w-]/g, '')})`;
}

/** The fields that `object` lacks, if it is otherwise the same as `other`. It may lack few, or it only looks alike. */
function lacking(object: Schema, other: Schema): string[] | undefined {
  const fields = fieldsOf(object);
  if (!fields.every(([name, field]) => isDeepStrictEqual(field, other.properties?.[name]))) return undefined;
  const missing = fieldsOf(other).flatMap(([name]) => (object.properties?.[name] ? [] : name));
  return missing.length < fields.length ? missing : undefined;
}

/** Says where an object's fields are listed. One that is new to the page is added to `sections`. */
function referTo(object: Schema, name: string, kind: string, sections: Section[]): string {
  for (const section of sections) {
    const missing = lacking(object, section.object);
    if (missing) return `See ${link(section)}${missing.length > 0 ? `, without ${code(missing)}` : ''}.`;
  }
  const section = { title: `${kind} ${name}`, object };
  sections.push(section);
  return `See ${link(section)}.`;
}

/** A section is named after its field, and in status says so, since some names are in the spec too. */
function rowsOf(parent: Schema, prefix: string, kind: string, inStatus: boolean, sections: Section[]): string[][] {
  return fieldsOf(parent).flatMap(([name, field]) => {
    const path = prefix + name;
    const description = plain(field.description ?? '');
    if (inStatus && INTERNAL.has(name)) return [[code([path]), '_internal_', description]];
    const required = !inStatus && (parent.items ?? parent).required?.includes(name) ? '; required' : '';
    const hasDefault = field.default !== undefined && typeof field.default !== 'object';
    const row = (more = ''): string[] => [
      code([path]),
      typeOf(field) + required,
      [description, hasDefault ? `Default ${code([field.default])}.` : '', more].filter(Boolean).join(' '),
    ];
    if (countFields(field) <= MOST_INLINE_FIELDS)
      return [row(), ...rowsOf(field, `${path}${field.items ? '[]' : ''}.`, kind, inStatus, sections)];
    return [row(referTo(field.items ?? field, inStatus ? `status ${name}` : name, kind, sections))];
  });
}

function chapter({ group, scope, names: { kind }, versions }: CrdSpec, sections: Section[]): string[] {
  return versions
    .filter(({ storage }) => storage)
    .flatMap(({ name, schema: { openAPIV3Schema: root } }) => {
      const scoped = scope === 'Cluster' ? 'cluster-scoped' : 'namespaced';
      const parts = [`## ${kind}\n`, `${plain(root.description ?? '')} It is ${scoped}, in \`${group}/${name}\`.\n`];
      for (const [part, object] of fieldsOf(root)) {
        // Listing one section's rows can add further sections.
        for (let index = sections.push({ title: `${kind} ${part}`, object }) - 1; index < sections.length; index++) {
          const { title, object } = sections[index] as Section;
          const rows = rowsOf(object, '', kind, part === 'status', sections);
          parts.push(`### ${title}\n`, markdownTable([['Field', 'Type', 'Meaning'], ...rows]));
        }
      }
      return parts;
    });
}

/** The manual's page of fields, from the stored version of each CRD. */
export function fieldReference(): string {
  const sections: Section[] = [];
  return [INTRODUCTION, ...allCrds().flatMap(({ spec }) => chapter(spec as unknown as CrdSpec, sections))].join('\n');
}
