import { expect } from 'chai';
import { NAMESPACES } from '../../../../src/core/objects/kinds.js';
import { passingExternal } from '../../../../src/simulator/external.js';
import { Promises } from '../promises.js';
import { isHeld, tagOf } from '../promises/true-state.js';
import { WaitsExplained } from '../promises/waits-explained.js';
import { ScenarioRun } from '../scenario-run.js';
import { FailTogether } from './fail-together.js';
import { InStep } from './in-step.js';
import { Member } from './member.js';
import { NoMemberLosesRequests } from './no-request-lost.js';

const ORACLES = new Map([
  [1, NoMemberLosesRequests],
  [5, WaitsExplained],
  ['to move in step', InStep],
  ['to fail together', FailTogether],
]);

/** A member's options, for one that can fail in both ways. */
export const FALLIBLE = {
  strategy: {
    analysis: { checks: [{ name: 'crashes', pods: { maxRestarts: 0 } }] },
    hooks: [{ name: 'gate', when: 'BeforePromotion', url: 'http://hook.shop.svc', failureLimit: 0 }],
  },
};

const TRIO = {
  web: { style: 'canary' },
  api: { style: 'partition' },
  worker: { style: 'statefulSet' },
};

/** A scenario's options: `web`, `api` and `worker` in one group, with these changes and these other Rollouts. */
export function group(changes = {}, options = {}) {
  const names = Object.keys({ ...TRIO, ...changes });
  const members = Object.fromEntries(names.map((name) => [name, { ...TRIO[name], ...changes[name] }]));
  return { Run: GroupRun, members, ...options };
}

/** The same with a route to `web` and to `api`, which makes a run cost several times as much. */
export function routedGroup({ web, api, ...others } = {}, options = {}) {
  return group({ web: { routed: true, ...web }, api: { routed: true, ...api }, ...others }, options);
}

function externalOf(run) {
  const passing = passingExternal(run.manifests.rollout);
  const answer = (call) =>
    call.payload ? { ...call, error: run[call.payload.rollout].answerHook() } : passing.answer(call);
  return { ...passing, answer, latencyMs: 300 };
}

/** A run with several Rollouts. Each is a property, by its name. */
export class GroupRun extends ScenarioRun {
  constructor(options, fault) {
    super({ ...options, external: externalOf }, fault);
    this.members = Object.entries(options.members).map(([name, each]) => (this[name] = new Member(this, name, each)));
    this.promises = new Promises(this, ORACLES);
  }

  async install() {
    for (const name of new Set(this.members.map(({ id }) => id.namespace)))
      this.store.create({ apiVersion: 'v1', kind: NAMESPACES.kind, metadata: { name } });
    for (const { manifests, options } of this.members)
      for (const object of Object.values(manifests))
        if (object !== manifests.rollout || !options.unmanaged) this.store.create(object);
    await this.rest();
    this.authored = { workload: this.web.workload, service: this.get('service') };
    this.begun = true;
  }

  /** For how long the controller may not know what a user has written to a Rollout. */
  get rolloutLagMs() {
    return this.fault.lagging === 'Rollout' ? this.fault.lagMs : 0;
  }

  /** As one Helm upgrade does. */
  async upgrade(tag, members = this.members) {
    for (const member of members) await member.deploy(tag);
  }

  /** Approves the pauses of these members, once nothing else is left to happen. */
  async approveAtRest(...members) {
    await this.rest();
    for (const member of members) member.approve();
  }

  /** Approves every pause. Each member must then be at the end of its release, with all of its pods on one revision. */
  async finish() {
    await this.rest();
    while (this.members.some(({ isAtPause }) => isAtPause)) {
      for (const member of this.members) member.approve();
      await this.rest();
    }
    for (const member of this.members.filter(({ replicas }) => replicas > 0)) {
      const { name, workload, status, pods, tag, stableTag } = member;
      const aborted = isHeld(workload);
      expect(status.waitingFor?.message, `the wait of ${name}`).to.equal(undefined);
      if (aborted && member.isManaged) expect(status.phase, `the phase of ${name}`).to.equal('Degraded');
      expect(pods.map(tagOf), name).to.deep.equal(Array(member.replicas).fill(aborted ? stableTag : tag));
      expect(member.hasRoutingAsAuthored, `the routing of ${name} is as its user wrote it`).to.equal(true);
    }
  }

  /** By name, the outcomes of all releases so far. */
  expectOutcomes(expected) {
    const actual = Object.keys(expected).map((name) => [name, this[name].outcomes.join(' ')]);
    expect(Object.fromEntries(actual)).to.deep.equal(expected);
  }

  /** Where a user's action races with the controller, a fault may change who wins, and only the oracles can judge. */
  endState() {
    return this.options.races ? {} : this.members.map(({ name, stableTag, outcomes }) => [name, stableTag, outcomes]);
  }
}
