import { Duration } from 'luxon';
import { soonest } from '../effects/time.js';
import type { ObjectName, ResourceType } from '../objects/object.js';
import type { Answer, ExternalCall } from '../release/external-calls.js';
import type { ScriptResult } from '../traffic/scripts.js';
import type { Ports } from './ports.js';

type Calls = ReadonlyMap<string, ExternalCall>;

const MIB = 1024 * 1024;

// Each result has at most 1 MiB, but an object keeps one for every step and scripted resource.
const MAX_RESULTS_LENGTH = 8 * MIB;
/** So much is an object's own, whatever the others keep. Only what is above it counts towards the two shared limits. */
const GUARANTEED_LENGTH = MIB / 4;
const MAX_NAMESPACE_EXCESS = 16 * MIB;
const MAX_EXCESS = 32 * MIB;

const RETRY_WITHOUT_ROOM = Duration.fromObject({ seconds: 30 });

/** As text, a result takes a known amount of memory. As objects it could take ten times that. */
function stored(text: string, expiresIn: Duration | undefined): Answer {
  return {
    kind: 'script',
    expiresIn,
    get result() {
      return JSON.parse(text) as ScriptResult;
    },
  };
}

interface Started {
  /** Of a script's result, as JSON. */
  length?: number;
  /** The hook's name, if the call is to one. */
  hook: string | undefined;
  /** Whether it goes out in order with the object's other hooks. */
  ordered: boolean;
  /** On this process's clock. */
  expiresAt?: Duration;
}

/** One object's external calls that this process has started, and their answers. A new process just asks again. */
export class PendingCalls {
  readonly answers = new Map<string, Answer>();
  private readonly started = new Map<string, Started>();

  constructor(
    private readonly ports: Ports,
    private readonly type: ResourceType,
    private readonly owner: ObjectName,
    /** Those of all objects of this kind. */
    private readonly everyones: () => PendingCalls[],
  ) {}

  /** The time until the first answer expires. */
  get wakeIn(): Duration | undefined {
    return soonest([...this.started.values()].map(({ expiresAt }) => expiresAt?.minus(this.ports.clock.now().uptime)));
  }

  /** Starts those that are new. A hook waits until no other is in flight, so that receivers see the calls in order. */
  start(calls: Calls): void {
    for (const [id, call] of calls) {
      const hook = call.kind === 'hook' ? call.hook.name : undefined;
      const started: Started = { hook, ordered: call.kind === 'hook' && call.hook.when !== 'DuringStep' };
      if (this.started.has(id) || (hook !== undefined && this.mustWait(started))) continue;
      if (hook !== undefined) this.forget((_id, earlier) => earlier.hook === hook);
      this.started.set(id, started);
      this.ports.external?.call(this.owner, call, (given) => {
        if (this.started.get(id) !== started) return;
        const answer = this.withinLimit(started, given);
        this.answers.set(id, answer);
        if (answer.kind === 'script') started.expiresAt = answer.expiresIn?.plus(this.ports.clock.now().uptime);
        this.ports.wake(this.type, this.owner);
      });
    }
  }

  /** A hook's last call is kept even if nothing asks for it now, because forgetting it would send it twice. */
  keepOnly(calls: Calls): void {
    this.forget((id, { hook }) => hook === undefined && !calls.has(id));
  }

  forgetExpired(): void {
    this.forget((_id, { expiresAt }) => expiresAt !== undefined && expiresAt <= this.ports.clock.now().uptime);
  }

  private withinLimit(started: Started, answer: Answer): Answer {
    if (answer.kind !== 'script') return answer;
    const text = JSON.stringify(answer.result);
    started.length = text.length;
    const error = this.brokenLimit();
    if (error === undefined) return stored(text, answer.expiresIn);
    started.length = undefined;
    return { kind: 'script', result: { error }, expiresIn: RETRY_WITHOUT_ROOM };
  }

  private brokenLimit(): string | undefined {
    const { resultsLength } = this;
    if (resultsLength <= GUARANTEED_LENGTH) return undefined;
    if (resultsLength > MAX_RESULTS_LENGTH)
      return "the results of this object's scripts are together larger than 8 MiB";
    const excessOf = (all: PendingCalls[]): number =>
      all.reduce((sum, each) => sum + Math.max(0, each.resultsLength - GUARANTEED_LENGTH), 0);
    const all = this.everyones();
    const inNamespace = all.filter(({ owner }) => owner.namespace === this.owner.namespace);
    if (excessOf(inNamespace) <= MAX_NAMESPACE_EXCESS && excessOf(all) <= MAX_EXCESS) return undefined;
    return "the results of this object's scripts are together larger than 256 KiB, and others' have taken the room for more";
  }

  private get resultsLength(): number {
    return [...this.started.values()].reduce((sum, { length = 0 }) => sum + length, 0);
  }

  /** A DuringStep hook waits only for its own last call, and holds up no other. */
  private mustWait({ hook, ordered }: Started): boolean {
    return [...this.started].some(
      ([id, other]) => !this.answers.has(id) && (other.hook === hook || (other.ordered && ordered)),
    );
  }

  private forget(matches: (id: string, started: Started) => boolean): void {
    for (const [id, started] of this.started) {
      if (!matches(id, started)) continue;
      this.started.delete(id);
      this.answers.delete(id);
    }
  }
}
