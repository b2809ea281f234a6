import { isReservedKey } from '../../core/api/keys.js';
import { omitWhere } from '../../core/objects/json.js';
import { gatewayRouteKind } from '../../core/api/gateway-routes.js';
import { INGRESSES, JOBS, PODS, type HttpRule } from '../../core/objects/kinds.js';
import { resourceId, sameKind, type KubeObject } from '../../core/objects/object.js';
import type { Write } from '../../core/objects/write.js';
import type { TimelineEntry } from './simulation.js';

const INSTANT_MS = 50;
/** How often one step prints a write to the same object, or a wait for the same reason. All pods count as one object. */
const MAX_REPEATS = 10;

export function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)}s`;
}

function describeRule({ backendRefs = [], filters = [] }: HttpRule): string {
  const mirrors = filters.flatMap(({ requestMirror }) => requestMirror ?? []);
  return [
    ...backendRefs.map(({ name, weight = 1 }) => `${name}=${weight}`),
    ...mirrors.map(({ backendRef, percent = 100 }) => `(${percent}% copied to ${backendRef?.name ?? ''})`),
  ].join(' ');
}

function describeChange(write: Write): string {
  if (write.verb === 'delete' || sameKind(write.type, JOBS)) return '';
  const body = write.verb === 'create' ? write.object : write.patch.body;
  const { spec } = body as { spec?: { rules?: HttpRule[]; replicas?: number; selector?: object } };
  if (sameKind(write.type, INGRESSES)) {
    const annotations = omitWhere((body as Partial<KubeObject>).metadata?.annotations, isReservedKey);
    if (Object.keys(annotations).length > 0) return `: ${JSON.stringify(annotations)}`;
  }
  if (!spec) return ': metadata';
  // A script's own kind may have rules of any shape.
  if (spec.rules && gatewayRouteKind(write.type)) return `: ${spec.rules.map(describeRule).join(' | ')}`;
  const created = spec.replicas === undefined ? { selector: spec.selector } : { replicas: spec.replicas };
  return `: ${JSON.stringify(write.verb === 'create' ? created : spec)}`;
}

function describeEntry(entry: TimelineEntry): string {
  if (entry.kind === 'write')
    return `  ${entry.write.verb} ${resourceId(entry.write.type, entry.write.name.name)}${describeChange(entry.write)}`;
  if (entry.kind !== 'wait') return entry.kind === 'user' ? `The user ${entry.text}` : entry.text;
  const { reason, message } = entry.waitingFor;
  if (reason === 'Approval') return '  wait for approval';
  // The simulator's controllers and gateway answer at once; how long real ones take, it cannot say.
  return entry.ms < INSTANT_MS ? `  wait for ${message}` : `  wait ${seconds(entry.ms)} for ${message}`;
}

function targetOf({ type, name }: Write): string {
  return sameKind(type, PODS) ? 'pods' : resourceId(type, name.name);
}

/** Entries that are printed as one line: a single one, or a run of repeats. */
type Line = { at: number } & ({ entry: TimelineEntry } | { repeats: TimelineEntry[] });

function foldRepeats(entries: TimelineEntry[]): Line[] {
  const lines: Line[] = [];
  const counts = new Map<string, number>();
  for (const entry of entries) {
    const key = entry.kind === 'write' ? targetOf(entry.write) : entry.kind === 'wait' ? entry.waitingFor.reason : '';
    if (!key) counts.clear();
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    const last = lines.at(-1);
    if (count <= MAX_REPEATS) lines.push({ at: entry.at, entry });
    else if (last && 'repeats' in last) last.repeats.push(entry);
    else lines.push({ at: entry.at, repeats: [entry] });
  }
  return lines;
}

function describeRepeats(repeats: TimelineEntry[]): string {
  const targets = repeats.flatMap((entry) => (entry.kind === 'write' ? targetOf(entry.write) : []));
  const waits = repeats.length - targets.length;
  const parts = [
    ...(targets.length > 0 ? [`${targets.length} writes to ${[...new Set(targets)].join(', ')}`] : []),
    ...(waits > 0 ? [`${waits} waits`] : []),
  ];
  return `  more of the same: ${parts.join(', and ')}`;
}

export function timelineLines(entries: TimelineEntry[]): string[] {
  return foldRepeats(entries).map((line) => {
    const text = 'entry' in line ? describeEntry(line.entry) : describeRepeats(line.repeats);
    return `${seconds(line.at).padStart(8)}  ${text}`;
  });
}
