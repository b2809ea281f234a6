import { isHeld, isReady, podCount, tagOf } from '../promises/true-state.js';
import { Recent } from './recent.js';

const weightOf = ({ traffic = '0%' }) => parseInt(traffic);

/** How far one member has come, by its pods, its route and what the user has approved. */
class Progress {
  /** By tag: the last step that has been in place, and the last that the group has let it begin. */
  attempts = new Map();

  constructor(member) {
    Object.assign(this, { member, groups: new Recent(member.run), passes: new Recent(member.run) });
  }

  get attempt() {
    const { tag } = this.member;
    if (!this.attempts.has(tag)) this.attempts.set(tag, { reached: 0, allowed: 1 });
    return this.attempts.get(tag);
  }

  observe() {
    const { member } = this;
    const { workload, status, steps, tag } = member;
    this.group = this.groups.with(member.group).every((each) => each === member.group) ? member.group : undefined;
    this.pods = member.pods.filter((pod) => tagOf(pod) === tag);
    this.replicas = member.replicas;
    const { attempt } = this;
    const { position } = status;
    // A later release of the same template has everything to pass again.
    if (position && position.id !== this.ended && ['Abort', 'Rollback'].includes(position.exit)) this.restart(position);
    else if (this.released && member.releasedTag !== this.released.tag) this.restart(this.released, this.released.tag);
    this.released = position && { id: position.id, tag: member.releasedTag };
    if (attempt.leaving && this.pods.length === 0 && member.weight === 0)
      Object.assign(attempt, { leaving: false, allowed: 1 });

    const ready = this.pods.filter(isReady).length;
    const inPlace = (step) => ready >= podCount(step.replicas, this.replicas) && member.weight >= weightOf(step);
    if (!attempt.leaving && ready > 0) attempt.reached = Math.max(attempt.reached, steps.findLastIndex(inPlace) + 1);
    this.own = this.stepsPassed();
    const goesBack = member.exit === 'Abort' ? member.hasCommand('abort') : tag === member.stableTag;
    const releases = member.isManaged && isHeld(workload) && this.replicas > 0 && !goesBack;
    this.passed = Math.max(...this.passes.with(releases ? this.own : Infinity));
  }

  restart({ id }, tag = this.member.releasedTag) {
    this.ended = id;
    this.member.permits.delete(tag);
    Object.assign(this.attempts.get(tag) ?? {}, { reached: 0, leaving: true });
  }

  /** The last step counts only with the BeforePromotion hook. */
  stepsPassed() {
    const { member } = this;
    const { steps } = member;
    if (member.exit === 'Success') return Infinity;
    const { approved = 0, skipped = 0 } = member.permits.get(member.tag) ?? {};
    let passed = skipped;
    while (passed < this.attempt.reached && (passed < approved || steps[passed].pause?.duration !== undefined))
      passed++;
    if (passed < steps.length && !member.hasCommand('promote')) return passed;
    return member.owesHook ? Math.min(passed, steps.length - 1) : Infinity;
  }

  /** What it has beyond the step that it may have begun. */
  get excess() {
    const { member, attempt, pods } = this;
    const { allowed } = attempt;
    if (allowed > member.steps.length || member.tag === member.stableTag) return undefined;
    if (member.run.now <= member.exposureUntil) return undefined;
    const steps = member.steps.slice(0, allowed);
    if (!isHeld(member.workload)) return `is promoted, and may be at step ${allowed}`;
    if (pods.length > Math.max(...steps.map(({ replicas }) => podCount(replicas, Infinity))))
      return `has ${pods.length} new pods, and may be at step ${allowed}`;
    const hasMore = pods.length > 0 && member.weight > Math.max(...steps.map(weightOf));
    return hasMore ? `has ${member.weight}% of the traffic, and may be at step ${allowed}` : undefined;
  }
}

/** No member runs ahead of its group, and none waits for it without need. */
export class InStep {
  constructor(run, _promises, fail) {
    Object.assign(this, { run, fail, all: run.members.map((member) => new Progress(member)) });
  }

  othersOf(progress) {
    return this.all.filter((each) => each !== progress && each.group && each.group === progress.group);
  }

  checkState() {
    const version = this.run.simulator.store.changes.length;
    if (version === this.version && !this.run.rolloutLagMs) return;
    this.version = version;
    for (const each of this.all) each.observe();
    for (const each of this.all) {
      const { member, attempt } = each;
      const passed = Math.min(each.own, ...this.othersOf(each).map((other) => other.passed));
      attempt.allowed = member.isManaged ? Math.max(attempt.allowed, passed + 1) : Infinity;
      const { excess } = each;
      if (excess) this.fail(`${member.name} ${excess}`);
      if (member.workload && !isHeld(member.workload)) member.stableTag = member.tag;
    }
  }

  /** Whoever waits for the group for good must be waiting, in the end, for a user to see to a member that is behind. */
  checkSettled() {
    for (const { member, own } of this.all.filter((each) => each.member.waitsFor === 'Group')) {
      const needed = Math.min(own, member.steps.length);
      const holdsUp = (other) =>
        other.member.group === member.group &&
        other.member.holdsNewTemplate &&
        other.replicas > 0 &&
        ![undefined, 'Group'].includes(other.member.waitsFor) &&
        (other.own < needed || other.member.waitsFor !== 'Approval');
      if (!this.all.some(holdsUp)) this.fail(`${member.name} waits for ever for ${member.status.waitingFor.message}`);
    }
  }
}
