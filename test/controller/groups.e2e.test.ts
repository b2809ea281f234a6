import { expect } from 'chai';
import { HELM } from '../../config/generate/helm.js';
import { ROLLOUTS } from '../../src/core/api/rollout.js';
import { PODS } from '../../src/core/objects/kinds.js';
import { findToolSet } from '../../src/sandbox/tools.js';
import { Checkout } from '../support/checkout.js';
import { DEPLOY_TOOLS } from '../support/deploy-tools.js';
import { addMembers, manifestOf } from '../support/group-manifests.js';
import { strategyIn } from '../support/sample.js';
import { behaviour } from '../support/sandbox/batch-job.js';
import { useSharedCluster } from '../support/scenarios.js';

const MEMBERS = ['api', 'jobs', 'web'];
const { deploy } = DEPLOY_TOOLS['Helm 4'];
const STEPS = [20, 50].map((weight) => ({ replicas: 1, traffic: `${weight}%`, pause: { duration: 0 } }));

/** Only `api` has pauses and a check, so nothing but the group holds the others. */
function edit(manifests) {
  addMembers(manifests, 'store', ['api', 'jobs']);
  const { steps } = strategyIn(manifestOf(manifests, 'api', 'rollout'));
  for (const step of steps) step.pause = {};
  steps[1].analysis = { checks: [{ name: 'crashes', pods: { maxRestarts: 0 } }] };
}

async function install(app) {
  const { helm } = await findToolSet(HELM, () => undefined);
  app.checkout = new Checkout(app, helm);
  expect(await app.checkout.sh(deploy)).to.include({ code: 0 });
}

/** How many steps a release has begun and passed. Its promotion counts as one more step. */
function progressOf({ position, history = [] } = {}) {
  if (position ? position.exit === 'Success' : history[0]?.outcome === 'Promoted')
    return { begun: STEPS.length + 1, passed: STEPS.length };
  if (!position || position.exit === 'Restart') return { begun: 0, passed: 0 };
  return { begun: position.step, passed: position.step - (position.passed ? 0 : 1) };
}

/** One watch gives the members' versions in the order of their writes. Returns each step that is begun, and who was behind. */
async function watchSteps(app) {
  const [latest, begun] = [new Map(), []];
  await app.watch(ROLLOUTS, ({ metadata: { name }, status }) => {
    const [before, now] = [latest.get(name), progressOf(status)];
    latest.set(name, now);
    if (!before || now.begun <= before.begun) return;
    const behind = MEMBERS.filter((each) => latest.get(each).passed < now.begun - 1);
    begun.push({ name, step: now.begun, behind });
  });
  return begun;
}

describe('a group of three workloads', function () {
  const { scenario } = useSharedCluster(this);

  scenario(
    'moves in step through one Helm upgrade, and goes back as one, with no request lost',
    { steps: STEPS, replicas: 2, edit, install },
    async (app) => {
      const sh = async (script, expected = 0) => {
        const { code, stdout, stderr } = await app.checkout.sh(script);
        expect(code, `${script}: ${stdout}${stderr}`).to.equal(expected);
        return stdout + stderr;
      };
      const setTemplate = (name, tag, annotations) => {
        const { template } = manifestOf(app.manifests, name, 'deployment').spec;
        template.spec.containers[0].image = `web:${tag}`;
        template.metadata.annotations = annotations;
      };
      const everyMember = (what, goal) =>
        app.untilObjects(what, ROLLOUTS, (all) => all.every(({ metadata, status }) => goal(status, metadata.name)));
      const heldByApi = (step) =>
        everyMember(
          `the group's wait at step ${step}`,
          ({ position, waitingFor }, name) =>
            position?.step === step && waitingFor?.reason === (name === 'api' ? 'Approval' : 'Group'),
        );
      const hosts = MEMBERS.map((name) => manifestOf(app.manifests, name, 'route').spec.hostnames[0]);
      await Promise.all(hosts.map((host) => app.untilServing({ host })));
      const loads = hosts.map((host) => app.load({ host, ratePerSecond: 10 }));
      const begun = await watchSteps(app);

      for (const name of MEMBERS) setTemplate(name, 'v2');
      // It crashes once before it serves, which the check of step 2 finds.
      setTemplate('api', 'v2', behaviour({ 'crash-after-seconds': 0, 'crash-times': 1 }));
      await sh(deploy);
      await heldByApi(1);
      expect(await sh('sluice approve --group store')).to.match(/api: Approved step 1.*\n.*jobs is skipped/);
      expect(await sh('sluice wait --group store', 2)).to.match(
        /\n {2}Rollout api: .*crashes.*\n {2}Rollout jobs: .*\n {2}Rollout web: /,
      );
      await everyMember('the end of the aborts', ({ phase, waitingFor }) => phase === 'Degraded' && !waitingFor);
      await app.expectNoCanary();
      for (const { metadata, status } of (await app.list(ROLLOUTS)).slice(1)) {
        expect(status.message, metadata.name).to.include('goes back with Rollout api of its group');
        expect(status.history[0], metadata.name).to.include({ outcome: 'Aborted', abortedWith: 'api' });
      }

      setTemplate('api', 'v3');
      await sh(deploy);
      await sh('sluice retry web --group');
      await heldByApi(1);
      await sh('sluice approve --group store; sluice wait --group store --for approval');
      await heldByApi(2);
      const ended = await sh('sluice approve --group store --step 2; sluice wait --group store');
      expect(ended.match(/^ {2}Rollout \w+: web:v\d was promoted/gm)).to.have.length(3);

      await app.untilObjects('the old pods to go', PODS, (all) => all.length === 6);
      await app.expectNothingLost();
      expect(loads.map(({ samples }) => samples.at(-1).body)).to.deep.equal(['v3', 'v2', 'v2']);
      expect(begun.filter(({ behind }) => behind.length > 0)).to.deep.equal([]);
      expect(begun.filter(({ step }) => step > STEPS.length).map(({ name }) => name)).to.have.members(MEMBERS);
      const logs = app.cluster.logs.filter(({ rollout }) => rollout?.startsWith(`${app.namespace}/`));
      expect(logs.filter(({ level }) => level === 'error')).to.deep.equal([]);
    },
  );
});
