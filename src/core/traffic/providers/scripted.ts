import * as z from 'zod';
import { isReservedKey, UNDO_PREFIX } from '../../api/keys.js';
import { fault, type Wait } from '../../effects/outcome.js';
import type { GatedStep } from '../../grace/gated-step.js';
import { copy, omit, sameJson } from '../../objects/json.js';
import type { KubeObject } from '../../objects/object.js';
import { readPath, writePath } from '../../objects/paths.js';
import type { Write } from '../../objects/write.js';
import { changesBetween, contains, undone } from '../../undo/difference.js';
import type { ReversiblePatch } from '../../undo/reversible-patch.js';
import type { Change, Field } from '../../undo/undo-record.js';
import { RESTORE, ROUTE, type Provider, type ProviderInput, type ProviderKind, type Traffic } from '../provider.js';
import { routingPatch } from '../routing-patch.js';
import { noStatus } from '../rules/evidence.js';
import { scriptSource } from '../scripts.js';
import { CanaryIngress } from './canary-ingress.js';

/** The change is kept in an annotation, and all of an object's annotations together may have 256 KiB. */
const MAX_CHANGE_BYTES = 96 * 1024;

const SCRIPTED_PATHS = [['spec'], ['metadata', 'labels'], ['metadata', 'annotations']];

const strings = z.record(z.string(), z.string());
const resourceResult = z.object({
  spec: z.record(z.string(), z.unknown()),
  labels: strings.optional(),
  annotations: strings.optional(),
});

function evaluate<T>(
  { objects, resource, run }: ProviderInput,
  key: string,
  input: object,
  shape: z.ZodType<T>,
): { value: T } | Wait {
  const source = scriptSource(objects.scripts, key, resource);
  if (typeof source !== 'string') return source;
  const result = run({ source, input: copy(input) });
  if ('error' in result) return fault('ScriptFailed', resource, `the script ${key} failed: ${result.error}`);
  const parsed = shape.safeParse(result.value);
  if (parsed.success) return { value: parsed.data };
  const [issue] = parsed.error.issues;
  const where = z.core.toDotPath(['result', ...(issue?.path ?? [])]).slice(0, 200);
  return fault(
    'ScriptFailed',
    resource,
    `the script ${key} returned something unusable at ${where}: ${issue?.message ?? ''}`,
  );
}

/** A script's input comes from a Rollout's author, who must not reach our own keys through it. */
function reservedFault({ resource }: ProviderInput, script: string, key: string): Wait {
  return fault('ScriptFailed', resource, `the script ${script} sets ${JSON.stringify(key)}, which is reserved`);
}

function isReservedPath({ path: [root, , key] }: Change): boolean {
  return root === 'metadata' && (key === undefined || isReservedKey(key));
}

/** A resource that the user's script changes. The record keeps the difference that it made, and only that is undone. */
class ScriptedResource implements Provider {
  private readonly patch: ReversiblePatch;
  private readonly changes: Change[];
  /** The changed fields, without our changes. */
  private readonly authored: Field[];

  constructor(
    private readonly key: string,
    private readonly input: ProviderInput,
  ) {
    this.patch = routingPatch(input, input.type, input.object, SCRIPTED_PATHS);
    this.changes = this.patch.details?.changes?.filter((change) => !isReservedPath(change)) ?? [];
    this.authored = this.changes.map(({ path, original, written }) => ({
      path,
      value: undone(readPath(input.object, path), written, original),
    }));
  }

  get changed(): boolean {
    return this.patch.recorded;
  }

  get feedsCanary(): boolean {
    return this.changes.length > 0;
  }

  get canaryWeight(): number {
    return this.patch.details?.weight ?? 0;
  }

  problem(traffic: Traffic[]): Wait | undefined {
    for (const each of traffic) {
      const changes = this.plan(each);
      if (!Array.isArray(changes)) return changes;
    }
    return undefined;
  }

  route(traffic: Traffic): GatedStep[] {
    const changes = this.plan(traffic);
    return [
      { ...this.step(), ...ROUTE, needs: Array.isArray(changes) ? this.write(changes, traffic.weight) : changes },
    ];
  }

  restore(): GatedStep[] {
    return [{ ...this.step(), ...RESTORE, needs: this.patch.undo(this.authored) }];
  }

  private plan({ weight = -1, matches, requestHeaderModifier }: Traffic): Change[] | Wait {
    const { object, sides, resource } = this.input;
    const original: KubeObject & { spec?: unknown } = copy(object);
    for (const { path, value } of this.authored) writePath(original, path, value);
    const { labels, annotations: all } = original.metadata;
    const annotations = omit(all, ...Object.keys(all ?? {}).filter((key) => key.startsWith(UNDO_PREFIX)));
    const obj = {
      data: { spec: original.spec, labels, annotations },
      canaryWeight: weight,
      stableWeight: 100 - weight,
      canaryService: sides.canary,
      stableService: sides.stable,
      matches,
      requestHeaderModifier,
    };
    const result = evaluate(this.input, this.key, obj, resourceResult);
    if (!('value' in result)) return result;
    const { spec, ...metadata } = result.value;
    const own = { labels: labels ?? {}, annotations };
    const changes = changesBetween(
      { spec: original.spec ?? {}, metadata: own },
      { spec, metadata: { ...own, ...copy(metadata) } },
    );
    const reserved = changes.find(isReservedPath);
    if (reserved) return reservedFault(this.input, this.key, reserved.path.at(-1) ?? '');
    if (JSON.stringify(changes).length <= MAX_CHANGE_BYTES) return changes;
    return fault(
      'ScriptFailed',
      resource,
      `the script ${this.key} changes more than ${MAX_CHANGE_BYTES / 1024} KiB of ${resource}`,
    );
  }

  private write(changes: Change[], weight: number | undefined): Write | Wait | undefined {
    const { object, resource } = this.input;
    const recorded = sameJson([this.changes, this.patch.details?.weight], [changes, weight]);
    // The API server may have added defaults to what we wrote.
    const lacking = changes.filter(({ path, written }) => !contains(readPath(object, path), written));
    if (recorded && lacking.length === 0) return undefined;
    const pruned =
      recorded &&
      this.patch.details?.generation === object.metadata.generation &&
      lacking.find(({ path }) => path[0] === 'spec');
    if (pruned)
      return fault(
        'ScriptFailed',
        resource,
        `the API server dropped part of what ${this.key} wrote to ${pruned.path.join('.')}`,
      );
    const overwritten = ({ path }: Field): boolean => changes.some((change) => sameJson(change.path, path));
    const fields = [
      ...this.authored.filter((field) => !overwritten(field)),
      ...changes.map(({ path, written }) => ({ path, value: written })),
    ];
    return this.patch.set(fields, { changes, weight, generation: (object.metadata.generation ?? 0) + 1 });
  }

  private step(): Pick<GatedStep, 'resource' | 'period' | 'otherManager' | 'evidence'> {
    const { resource, period } = this.input;
    return {
      resource,
      period,
      otherManager: this.patch.otherManager(this.changes.map(({ path }) => path)),
      evidence: () => noStatus('a scripted resource'),
    };
  }
}

export function scriptedResource(key: string): ProviderKind {
  return {
    title: `the script ${key}`,
    scripted: true,
    sharesService: true,
    limit: () => undefined,
    open: (input) => new ScriptedResource(key, input),
  };
}

export function scriptedIngress(key: string): ProviderKind {
  const open = (input: ProviderInput): Provider =>
    new CanaryIngress(
      {
        scripted: true,
        annotate: (annotations, { weight = -1, matches, requestHeaderModifier }) => {
          const obj = {
            annotations,
            weight: String(weight),
            matches,
            canaryService: input.sides.canary,
            requestHeaderModifier,
          };
          const result = evaluate(input, key, obj, strings);
          const reserved = 'value' in result ? Object.keys(result.value).find(isReservedKey) : undefined;
          return reserved === undefined ? result : reservedFault(input, key, reserved);
        },
      },
      input,
    );
  return { title: `the script ${key}`, scripted: true, addsRoute: true, limit: () => undefined, open };
}
