import { Recent } from './recent.js';

const NAMED = /goes back with Rollout (\S+) of its group, which was (aborted|reverted)/;

/** The failures that are still to reach one member. */
class Debts {
  /** By tag: `{ failures, certain, after, step }`. It is not certain if the controller's cache may have hidden it. */
  owed = new Map();

  constructor(member) {
    Object.assign(this, { member, groups: new Recent(member.run), candidates: new Recent(member.run) });
  }

  observe() {
    const { member } = this;
    const { tag, exit } = member;
    const isAborted = exit === 'Abort' && member.hasCommand('abort');
    this.candidate = member.holdsNewTemplate && exit !== 'Success' && !isAborted ? tag : undefined;
    this.recentTags = this.candidates.with(this.candidate);
    this.recentGroups = this.groups.with(member.group);
    if (!member.hasCommand('abort')) this.abortedTag = undefined;
    for (const [each, debt] of this.owed) {
      if (each !== tag && each !== member.releasedTag) this.owed.delete(each);
      debt.certain &&= each === this.candidate || (each === tag && exit === 'Success');
      debt.certain &&= debt.failures.some(({ by }) => by.group === member.group);
    }
  }

  add(failure, certain) {
    const { member } = this;
    const { position } = member.status;
    const inSteps = position && [undefined, 'Restart'].includes(position.exit) ? member.releasedTag : undefined;
    for (const tag of new Set([...this.recentTags, inSteps].filter(Boolean))) {
      const step = tag === inSteps ? position.step : 1;
      const debt = this.owed.get(tag) ?? { failures: [], step, after: inSteps ? undefined : position?.id };
      debt.failures.push(failure);
      debt.certain ||= certain && this.recentTags.every((each) => each === tag);
      this.owed.set(tag, debt);
    }
  }
}

/**
 * When status first tells that a member is aborted or reverted for a cause of its own, every other member that then
 * holds a new template and has not begun its promotion goes back, once, and names the first. No other release does.
 */
export class FailTogether {
  /** The ids of the releases that have gone back. */
  ended = new Set();

  constructor(run, _promises, fail) {
    Object.assign(this, { run, fail, all: run.members.map((member) => new Debts(member)) });
  }

  checkState() {
    const version = this.run.simulator.store.changes.length;
    if (version === this.version && !this.run.rolloutLagMs) return;
    this.version = version;
    for (const each of this.all) each.observe();
    for (const each of this.all) if (each.member.status.position) this.judge(each);
  }

  judge(debts) {
    const { member, owed } = debts;
    const { id, exit, step, spared } = member.status.position;
    const tag = member.releasedTag;
    const debt = owed.get(tag)?.after === id ? undefined : owed.get(tag);
    if (debt?.certain && (exit === 'Success' || (!exit && step > debt.step)))
      this.fail(`${member.name} goes on, although ${debt.failures[0].by.name} has failed`);
    if (debt && exit && exit !== 'Restart') owed.delete(tag);
    const reverted = spared !== undefined || (exit === 'Rollback' && tag !== member.stableTag);
    if (this.ended.has(id) || !(exit === 'Abort' || reverted)) return;
    this.ended.add(id);
    // An abort that has stood all along is no new one.
    if (debts.abortedTag === tag) return;
    if (exit === 'Abort') debts.abortedTag = tag;
    const named = NAMED.exec(member.status.message);
    if (named) this.checkNamed(member, debt, named);
    else if (member.mayFail) this.spread(debts, { by: member, how: reverted ? 'reverted' : 'aborted' });
    else this.fail(`${member.name} was aborted, and names no member`);
  }

  checkNamed(member, debt, [, name, how]) {
    if (!debt) return this.fail(`${member.name} goes back with ${name}, whose failure is not of this release's time`);
    const first = debt.failures.findIndex(({ by }) => by.group === member.group);
    const possible = first < 0 || !debt.certain ? debt.failures : debt.failures.slice(0, first + 1);
    if (!possible.some((each) => each.by.name === name && each.how === how))
      this.fail(`${member.name} says that ${name} was ${how}, but ${possible[0].by.name} was ${possible[0].how} first`);
  }

  spread(source, failure) {
    for (const each of this.all) {
      const groups = [...each.recentGroups, ...source.recentGroups];
      if (each !== source && each.recentGroups.some((group) => group && source.recentGroups.includes(group)))
        each.add(failure, new Set(groups).size === 1);
    }
  }

  checkSettled() {
    for (const { member, owed } of this.all)
      for (const { certain, failures } of owed.values())
        if (certain) this.fail(`the failure of ${failures[0].by.name} never reaches ${member.name}`);
  }
}
