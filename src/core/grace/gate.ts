import type { Duration } from 'luxon';
import { DONE, GRACE_PERIOD, wait, type Outcome, type Wait } from '../effects/outcome.js';
import { stepReport, type Report } from '../effects/report.js';
import type { Time } from '../effects/time.js';
import type { Write } from '../objects/write.js';
import type { GraceExpectations, Timer } from './expectations.js';
import type { Evidence, GatedStep } from './gated-step.js';

/** Runs gated steps: record, write, await the evidence, wait out the period. It lives for one decision. */
export class Gate {
  /** When the steps run so far need another look. */
  readonly wakeUps: Duration[] = [];
  /** The last step that was not done. */
  stoppedAt: string | undefined;

  constructor(
    private readonly store: GraceExpectations,
    private readonly time: Time,
    private readonly reports: Report[],
  ) {}

  /** The outcome of the first step that is not done. Always starts from the top, so an earlier step that drifts goes first. */
  run(steps: GatedStep[]): Outcome {
    let first: Wait | undefined;
    for (const step of steps) {
      if (first && !step.alongside) break;
      const outcome = this.pass(step);
      if (outcome.kind === 'done') continue;
      if (!first) this.stoppedAt = step.name;
      if (outcome.kind !== 'wait') return outcome;
      // A grace period ends by itself, so any other wait is the one to tell of.
      if (!first || (first.nature === 'planned' && outcome.nature !== 'planned')) first = outcome;
    }
    return first ?? DONE;
  }

  private pass(step: GatedStep): Outcome {
    const { needs, resource, action } = step;
    if (needs) return 'verb' in needs ? this.write(step, needs) : needs;
    const entry = this.store.entry(resource);
    if (!entry && step.undoes) return this.complete(step, 'skipped', `${resource} was never changed`);
    if (entry?.action !== action) {
      // Someone else made this change, and the proxy is no quicker for that.
      this.store.expect(resource, action);
      this.reports.push(stepReport('started', step, `${resource} needs no write`));
      return this.settle(step, undefined);
    }
    if (!entry.completed) return this.settle(step, this.store.timer(resource));
    if (!step.recheck || step.evidence(step.generation ?? 0).kind === 'holds') return DONE;
    this.store.reopen(resource);
    return this.settle(step, undefined);
  }

  private write(step: GatedStep, write: Write): Outcome {
    const { resource, action, otherManager } = step;
    const entry = this.store.entry(resource);
    const known = entry?.action === action;
    const underWay = known && !entry.completed;
    if (known && otherManager && (entry.completed || this.store.timer(resource))) {
      const message = `Repairing ${resource}, which field manager ${JSON.stringify(otherManager)} changed`;
      this.reports.push({ kind: 'warning', reason: 'DriftRepaired', message });
    }
    if (!underWay) this.reports.push(stepReport('started', step, `${action} ${resource}`));
    // An entry whose period has yet to begin covers this write too.
    if (!underWay || this.store.timer(resource)) this.store.expect(resource, action);
    return { kind: 'write', writes: [write], step };
  }

  private settle(step: GatedStep, earlier: Timer | undefined): Outcome {
    const timer = earlier ?? { seenAt: this.time.uptime, generation: step.generation ?? 0 };
    const evidence = this.evidence(step, timer);
    if (evidence.kind === 'reread') return evidence;
    if (evidence.kind === 'wait') {
      if (!earlier || earlier.periodStart)
        this.reports.push(stepReport('waiting', step, evidence.message, step.period));
      this.store.track(step.resource, timer.periodStart ? { ...timer, periodStart: undefined } : timer);
      return evidence;
    }
    this.store.track(step.resource, timer.periodStart ? timer : { ...timer, periodStart: this.time });
    const left = this.store.satisfied(step.resource, step.action, step.period);
    if (left.satisfied) return this.complete(step, 'ended', `${step.resource} has settled`);
    const caveat = evidence.caveat ? `, on time alone: ${evidence.caveat}` : '';
    const message = `a grace period of ${step.period.as('seconds')}s after "${step.action}" on ${step.resource}${caveat}`;
    if (!timer.periodStart) this.reports.push(stepReport('waiting', step, message, left.remaining));
    this.wakeUps.push(left.remaining);
    return wait(GRACE_PERIOD, step.resource, message, { until: left.until, nature: 'planned' });
  }

  private evidence(step: GatedStep, timer: Timer): Evidence {
    const evidence = step.evidence(timer.generation);
    if (evidence.kind !== 'wait' || !step.patience) return evidence;
    const left = step.patience.minus(this.time.uptime.minus(timer.seenAt));
    if (left.toMillis() <= 0) return { kind: 'holds', caveat: `gave up waiting for ${evidence.message}` };
    this.wakeUps.push(left);
    return evidence;
  }

  private complete(step: GatedStep, stage: 'ended' | 'skipped', detail: string): Outcome {
    if (stage === 'skipped') this.store.expect(step.resource, step.action);
    this.store.observe(step.resource);
    this.reports.push(stepReport(stage, step, detail));
    return DONE;
  }
}
