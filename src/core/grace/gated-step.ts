import { Duration } from 'luxon';
import type { Reread, StepName, Wait } from '../effects/outcome.js';
import type { Write } from '../objects/write.js';

/** `caveat` says what could not be checked, so that the period rests on time alone. */
export type Evidence = { kind: 'holds'; caveat?: string } | Wait | Reread;

export const HOLDS: Evidence = { kind: 'holds' };
export const NO_PERIOD = Duration.fromMillis(0);

export interface GatedStep extends StepName {
  /** The write that the resource still needs, or why that write may not be made. */
  needs: Write | Wait | undefined;
  /** Proof that the change has taken effect, given the generation at which the resource first had it. */
  evidence: (generation: number) => Evidence;
  generation?: number;
  period: Duration;
  /** An undo costs nothing when no action was ever recorded for its resource. */
  undoes?: boolean;
  /** Actions on the same resource that come after this one. Once one has begun, this needs no period of its own. */
  followedBy?: string[];
  /** Opens again whenever the evidence lapses. Other steps stay complete until they need a write. */
  recheck?: boolean;
  /** How long to wait for evidence before going on without it. Unset means for ever. */
  timeout?: Duration;
  /** The field manager, other than us, that last set what this step sets. */
  otherManager?: string;
  /** What cannot be restored, because someone has removed or garbled our record on the resource. */
  lostRecord?: string;
  /** Runs even while the step before it is waiting. */
  alongside?: boolean;
  /** Later steps go on during its period. It becomes complete only where it is listed without this. */
  overlaps?: boolean;
}

/** Runs chains of steps that guard nothing in common at the same time: all first steps, then all second ones. */
export function sideBySide(chains: GatedStep[][]): GatedStep[] {
  const length = Math.max(0, ...chains.map((chain) => chain.length));
  return Array.from({ length }, (_, index) => chains.flatMap((chain) => chain[index] ?? [])).flatMap((steps) =>
    steps.map((step, index) => (index > 0 ? { ...step, alongside: true } : step)),
  );
}

export function overlapping(steps: GatedStep[]): GatedStep[] {
  return steps.map((step) => ({ ...step, overlaps: true }));
}
