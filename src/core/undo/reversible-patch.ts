import { UNDO_PREFIX } from '../api/keys.js';
import type { Rollout } from '../api/rollout.js';
import type { RoutingSpec } from '../api/spec.js';
import { digest, omit, sameJson } from '../objects/json.js';
import { fitName } from '../objects/names.js';
import type { KubeObject, ResourceType } from '../objects/object.js';
import { readPath, writePath } from '../objects/paths.js';
import { edit, type Write } from '../objects/write.js';
import { handedBack, otherOwners, type Claim } from './field-owners.js';
import { detailsOf, undoNotes, type Details, type UndoNote } from './undo-note.js';

export interface PatchOwner {
  rollout: Rollout;
  routing: RoutingSpec;
  /** Tells apart several changes that one Rollout makes to one object. */
  slot?: string;
}

export interface Field {
  path: string[];
  value: unknown;
}

/** Fields of a user's object, which a Rollout changes and later gives back. */
export class ReversiblePatch {
  readonly note: UndoNote | undefined;
  readonly otherNotes: UndoNote[];
  private readonly key: string;

  constructor(
    private readonly owner: PatchOwner,
    private readonly type: ResourceType,
    private readonly object: KubeObject,
  ) {
    const { rollout, routing, slot = '' } = owner;
    const notes = undoNotes(object);
    const keyWith = (suffix: string): string => UNDO_PREFIX + fitName(rollout.metadata.name, suffix && `_${suffix}`);
    // One route may lead to two of the Rollout's Services, and then needs a second note.
    const second = keyWith(slot + digest(routing.service, 5));
    const taken = (notes.get(keyWith(slot))?.service ?? routing.service) !== routing.service;
    this.key = taken || notes.has(second) ? second : keyWith(slot);
    this.note = notes.get(this.key);
    this.otherNotes = [...notes.values()].filter((note) => note !== this.note);
  }

  /** True also for a note that someone has made unreadable. */
  get borrowed(): boolean {
    return this.object.metadata.annotations?.[this.key] !== undefined;
  }

  /** A field manager, other than us, that owns one of these. */
  otherManager(paths: string[][]): string | undefined {
    return paths.flatMap((path) => otherOwners(this.object, path))[0]?.manager;
  }

  set(fields: Field[], details: Details = {}): Write | undefined {
    const changed = this.differing(fields);
    if (this.note && changed.length === 0 && sameJson(detailsOf(this.note), details)) return undefined;
    const { rollout, routing } = this.owner;
    const taken = changed.flatMap(({ path }) => otherOwners(this.object, path).map((owner) => ({ ...owner, path })));
    const earlier = this.claims(fields).filter(({ path }) => !taken.some((claim) => sameJson(claim.path, path)));
    const note: UndoNote = {
      version: 1,
      rollout: rollout.metadata.name,
      service: routing.service,
      gracePeriodSeconds: routing.gracePeriodSeconds,
      ingress: routing.ingress,
      owners: [...earlier, ...taken],
      ...details,
    };
    return edit(this.type, this.object, (draft) => {
      for (const { path, value } of changed) writePath(draft, path, value);
      draft.metadata.annotations = { ...draft.metadata.annotations, [this.key]: JSON.stringify(note) };
    });
  }

  /** Two patches, because the one that restores the values makes us their owner, and the user's next apply would conflict. */
  giveBack(fields: Field[]): Write | undefined {
    if (this.differing(fields).length > 0) return this.set(fields);
    if (!this.borrowed) return undefined;
    return edit(this.type, this.object, ({ metadata }) => {
      const annotations = omit(metadata.annotations, this.key);
      // An empty map would count as a field that we have set.
      metadata.annotations = Object.keys(annotations).length > 0 ? annotations : undefined;
      if (this.otherNotes.length === 0) metadata.managedFields = handedBack(this.object, this.claims(fields));
    });
  }

  private differing(fields: Field[]): Field[] {
    return fields.filter(({ path, value }) => !sameJson(readPath(this.object, path), value));
  }

  private claims([first]: Field[]): Claim[] {
    return ((this.note ?? this.otherNotes[0])?.owners ?? []).map((owner) => ({
      ...owner,
      path: owner.path ?? first?.path ?? [],
    }));
  }
}
