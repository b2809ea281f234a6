import { expect } from 'chai';
import { repeatedScenario, scenario } from '../../support/explorer/explore.js';
import { tagOf } from '../../support/explorer/promises.js';
import { catches, distorting } from '../../support/explorer/sabotage.js';
import { ALB_ACTION } from '../../support/providers.js';
import { ALB, annotate, changeAction, targetGroupsOf } from '../../support/routes.js';
import { TWO_STEPS } from '../../support/sample.js';
import { shares } from './provider-contract.js';
import { refuses, risksOf } from './refusal.js';

const provider = 'awsAlb';
const STYLES = {
  canary: {},
  partition: { replacesPods: true, replicas: 4 },
  blueGreen: {},
  statefulSet: { replacesPods: true, replicas: 4 },
  daemonSet: { replacesPods: true, newPodsStay: true },
  cloneSet: { replacesPods: true, replicas: 4 },
};

/** The canary Service's coming and going, the first new pod, and each version of the action. */
function story({ store }) {
  const events = store.changes.flatMap(({ object, gone }) => {
    if (object.kind === 'Ingress') return targetGroupsOf(object);
    if (object.kind === 'Pod' && tagOf(object) === 'v2') return 'pods';
    return object.kind === 'Service' && object.metadata.name === 'web-canary' ? (gone ? 'no Service' : 'Service') : [];
  });
  const once = events.filter((each, index) => !['pods', 'Service'].includes(each) || events.indexOf(each) === index);
  return once.filter((each, index) => each !== once[index - 1]);
}

describe('explorer: the target groups of an AWS ALB', () => {
  const [AT_ZERO, AS_WRITTEN] = ['web=100 web-canary=0', 'web='];
  for (const [style, options] of Object.entries(STYLES)) {
    const base = { provider, style, steps: [TWO_STEPS[0]], ...options };
    repeatedScenario(`${style}: the canary's is there before its pods, and at 0 before it goes`, base, async (run) => {
      await run.reachPause('v2', 1);
      run.approve();
      await run.expectEnd('v2');
      const longer = run.reports
        .filter(({ message }) => message.includes('a grace period of 17s'))
        .map(({ step }) => step.name);
      const adds = style === 'blueGreen' ? 'SwitchStableService' : 'RestoreStableService';
      if (!run.disturbed) expect(longer).to.deep.equal(style === 'canary' ? [] : [adds]);
      const switched = style === 'blueGreen' ? ['web=0 web-canary=100'] : [];
      expect(story(run)).to.deep.equal([
        ...[AS_WRITTEN, 'Service', AT_ZERO, 'pods', 'web=80 web-canary=20', ...switched],
        ...[AT_ZERO, AS_WRITTEN, 'no Service'],
      ]);
    });
  }

  scenario(
    'pods from a step with no traffic are healthy before they get some',
    { provider, steps: [{ replicas: 1 }, TWO_STEPS[1]] },
    async (run) => {
      await run.reachPause('v2', 2);
      expect(await shares(run)).to.deep.equal({ v1: 50, v2: 50 });
    },
  );

  scenario(
    'a canary that loses its pod keeps its group, for the next pod',
    { provider, steps: [TWO_STEPS[0]] },
    async (run) => {
      await run.reachPause('v2', 1);
      run.exploreFromHere();
      run.promises.expectLoss(run.promises.allowance.lagMs + 2000);
      run.isBroken = (pod) => tagOf(pod) === 'v2';
      run.simulator.failPod(run.pods('v2')[0].metadata);
      await run.sleep(30_000);
      expect([targetGroupsOf(run.get('route')), run.status.canaryWeight]).to.deep.equal([AT_ZERO, 0]);
      run.isBroken = () => false;
      await run.annotate('nudge', 'the kubelet');
      expect(await shares(run)).to.deep.equal({ v1: 80, v2: 20 });
    },
  );

  scenario('a group that an apply has dropped is registered again before it gets weight', { provider }, async (run) => {
    await run.reachPause('v2', 1);
    run.simulator.crash(5000);
    await run.reapply('route');
    expect(await shares(run)).to.deep.equal({ v1: 50, v2: 50 });
    expect(story(run).slice(-3)).to.deep.equal([AS_WRITTEN, AT_ZERO, 'web=50 web-canary=50']);
  });

  scenario('a short grace period is warned of', { provider }, async (run) => {
    await run.reachPause('v2', 1);
    if (!run.disturbed) expect(risksOf(run).join()).to.include('gracePeriodSeconds is 2, but an AWS ALB');
  });

  const LOGIN = { [`${ALB}auth-type`]: 'oidc', [`${ALB}auth-idp-oidc`]: '{"issuer":"https://login.example"}' };
  const onIngress = (annotations) => (run) => run.author('route', (route) => annotate(route, annotations));
  const having = (ofService, ofIngress) => ({
    provider,
    edit: ({ service, route }) => [annotate(service, ofService), annotate(route, ofIngress)],
  });
  refuses(
    'a login on the Service alone stops a release',
    having(LOGIN),
    'RouteUnfit',
    'auth-idp-oidc',
    onIngress(LOGIN),
  );
  refuses(
    'so does a scope on the Service alone',
    having({ [`${ALB}auth-scope`]: 'email' }, LOGIN),
    'RouteUnfit',
    'auth-scope',
  );
  refuses(
    "so does an exemption from the Ingress's login",
    having({ [`${ALB}auth-type`]: 'none' }, LOGIN),
    'RouteUnfit',
    'auth-type',
  );

  scenario('a login that is added to the Service in mid-release ends the split', { provider }, async (run) => {
    await run.reachPause('v2', 1);
    run.exploreFromHere();
    await run.author('service', (service) => annotate(service, LOGIN));
    await run.rest();
    expect([targetGroupsOf(run.get('route')), run.condition('Stalled').reason]).to.deep.equal([
      AS_WRITTEN,
      'RouteUnfit',
    ]);
  });

  const STICKY = { [`${ALB}target-group-attributes`]: 'slow_start.duration_seconds=30, stickiness.enabled=true' };
  const makeSticky = (run) =>
    run.author('route', (route) =>
      changeAction(route, (config) => (config.TargetGroupStickinessConfig = { Enabled: true, DurationSeconds: 60 })),
    );
  refuses(
    'sticky targets on the Ingress stop a release',
    having({}, STICKY),
    'RouteUnfit',
    'targetGroupStickinessConfig',
    makeSticky,
  );
  refuses('so do those on the Service', having(STICKY), 'RouteUnfit', 'stickiness.enabled=true');
});

describe('the oracle for promise 1 catches a controller that', () => {
  const droppingAtZero = (applies) =>
    distorting('Ingress', (route) => {
      if (applies() && route.metadata.annotations[ALB_ACTION].includes('"weight":0'))
        changeAction(route, ({ targetGroups }) => targetGroups.pop());
    });
  const pause = (run) => run.reachPause('v2', 1);
  catches(
    1,
    'gives a new target group weight at once',
    /no healthy target/,
    { provider, wrap: droppingAtZero(() => true) },
    pause,
  );

  let leaving = false;
  const options = { provider, wrap: droppingAtZero(() => leaving) };
  catches(1, 'drops a target group that has weight', /target group of web-canary went/, options, async (run) => {
    await pause(run);
    leaving = true;
    await run.abort();
  });

  const hidingInterval = (cluster) => {
    const get = (type, name) => {
      const object = cluster.get(type, name);
      return type.kind === 'Service' && object
        ? JSON.parse(JSON.stringify(object).replace('interval-seconds":"15"', 'interval-seconds":"1"'))
        : object;
    };
    return Object.assign(Object.create(cluster), { get });
  };
  const edit = ({ service }) => annotate(service, { [`${ALB}healthcheck-interval-seconds`]: '15' });
  const blueGreen = { provider, style: 'blueGreen', edit, wrap: hidingInterval };
  catches(
    1,
    'promotes before the stable group has found the new pods healthy',
    /web has no healthy target/,
    blueGreen,
    async (run) => {
      await pause(run);
      run.approve();
    },
  );
});
