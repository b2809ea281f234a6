import { expect } from 'chai';
import { evictionHandler } from '../../../src/controller/admission/evictions.js';
import { EVICTION_ANSWER, EVICTION_REQUESTED } from '../../../src/core/api/keys.js';
import { ApiError } from '../../../src/core/objects/api-error.js';
import { indexKeys } from '../../../src/core/reconcile/relations.js';
import { sample } from '../../support/sample.js';

const ALLOWED = { allowed: true };
const secondsAgo = (seconds) => new Date(Date.now() - seconds * 1000).toISOString();

describe('the eviction webhook', () => {
  let rollouts, pod, calls, onPatch;

  const client = {
    get: async () => (calls.push('get'), structuredClone(pod)),
    patch: async (_type, _name, { body }) => {
      calls.push('patch');
      Object.assign(pod.metadata.annotations, body.metadata.annotations);
      onPatch();
    },
  };
  const cache = { find: (_type, key) => rollouts.filter((each) => indexKeys(each).includes(key)) };
  const review = (more) => evictionHandler(cache, client)({ namespace: 'shop', name: 'web-1', object: {}, ...more });
  const answer = (refusal) => {
    const { annotations } = pod.metadata;
    annotations[EVICTION_ANSWER] = JSON.stringify({
      request: annotations[EVICTION_REQUESTED],
      at: new Date().toISOString(),
      refusal,
    });
  };

  beforeEach(() => {
    const position = { id: 'a', revision: 'b', step: 1, state: 'StepPaused' };
    rollouts = [{ ...sample().rollout, metadata: { namespace: 'shop', name: 'web' }, status: { position } }];
    const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'web-5d48f', controller: true }];
    pod = {
      metadata: { namespace: 'shop', name: 'web-1', uid: 'u', annotations: {}, ownerReferences },
      status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
    };
    [calls, onPatch] = [[], () => undefined];
  });

  it("notes the request on the pod, and passes on the leader's consent", async () => {
    onPatch = answer;
    expect([await review(), calls]).to.deep.equal([ALLOWED, ['get', 'patch', 'get']]);
  });

  it("passes on the leader's refusal as a 429, and writes nothing when asked again", async () => {
    onPatch = () => answer('Service/web has traffic');
    const message = 'Rollout web is in a release, and Service/web has traffic';
    const refusal = { allowed: false, status: { code: 429, reason: 'TooManyRequests', message } };
    expect([await review(), await review()]).to.deep.equal([refusal, refusal]);
    expect(calls).to.deep.equal(['get', 'patch', 'get', 'get']);
  });

  it('asks again rather than act on an old consent', async () => {
    pod.metadata.annotations[EVICTION_REQUESTED] = secondsAgo(130);
    answer();
    onPatch = () => answer('Service/web has traffic');
    expect((await review()).allowed).to.equal(false);
  });

  it('lets a dry run pass, whether the request or the Eviction says so, and touches nothing', async () => {
    const answers = [await review({ dryRun: true }), await review({ object: { deleteOptions: { dryRun: ['All'] } } })];
    expect([answers, calls]).to.deep.equal([[ALLOWED, ALLOWED], []]);
  });

  it('reads nothing in a namespace with no release', async () => {
    rollouts[0].status = {};
    expect([await review(), calls]).to.deep.equal([ALLOWED, []]);
  });

  const unguarded = {
    "another workload's pod": () => (pod.metadata.ownerReferences[0].name = 'web-spot-5d48f'),
    'a pod that is not ready': () => (pod.status.conditions = []),
    'a pod that is gone': () => (pod = undefined),
  };
  for (const [what, change] of Object.entries(unguarded)) {
    it(`lets ${what} pass, and writes nothing`, async () => {
      change();
      expect([await review(), calls]).to.deep.equal([ALLOWED, ['get']]);
    });
  }

  it('lets a pod pass that goes while the leader is asked', async () => {
    onPatch = () => (pod = undefined);
    expect(await review()).to.deep.equal(ALLOWED);
  });

  it('lets a pod pass that goes just before the request is noted', async () => {
    onPatch = () => {
      pod = undefined;
      throw new ApiError(404, 'NotFound', 'pods "web-1" not found');
    };
    expect(await review()).to.deep.equal(ALLOWED);
  });

  it('with no leader, puts an eviction off for 30 seconds and no longer', async () => {
    expect((await review()).status).to.deep.include({ code: 429 });
    pod.metadata.annotations[EVICTION_REQUESTED] = secondsAgo(29);
    expect((await review()).status.message).to.include('the controller is checking');
    pod.metadata.annotations[EVICTION_REQUESTED] = secondsAgo(31);
    expect(await review()).to.deep.equal(ALLOWED);
  });
});
