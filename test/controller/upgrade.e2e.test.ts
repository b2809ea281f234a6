import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parseAllDocuments } from 'yaml';
import { DEPLOYMENTS, INGRESSES, PODS, REPLICA_SETS, SERVICES } from '../../src/core/objects/kinds.js';
import { until } from '../../src/sandbox/until.js';
import { TestCluster } from '../support/cluster.js';
import { crdsOf } from '../support/crds.js';
import {
  exitOf,
  expectAtRest,
  expectHistory,
  expectNothingLeft,
  finalImages,
  imageOf,
  isOutOfService,
  positionOf,
  rolloutIn,
  staysHeld,
  titleOf,
  workloadIn,
} from '../support/in-flight/expectations.js';
import { startExternal } from '../support/in-flight/external.js';
import { readSnapshots, RECORDINGS, substitute } from '../support/in-flight/recordings.js';
import { restore } from '../support/in-flight/restore.js';
import { requireTools } from '../support/sandbox.js';

const SNAPSHOTS_PER_CLUSTER = 16;
const RATE = { ratePerSecond: 20 };

/** For `npm test`: of each of these stories, the last snapshot whose position fits. `npm run test:upgrade` takes all. */
const CROSS_SECTION = {
  'canary-newer-revision': ({ superseded }) => superseded,
  'partition-promotion': ({ step, state }) => step === 2 && state === 'StepTrafficRouting',
  'blue-green-rollback': ({ exit }, line) => exit === 'Rollback' && line <= 3,
  'statefulset-abort': ({ exit }, line) => exit === 'Abort' && line <= 4,
  'daemonset-deleted': ({ exit }, line) => exit === 'Deleted' && line <= 3,
  'partition-detached': () => true,
  'nginx-promotion': ({ state }) => state === 'StepPaused',
  'lua-promotion': ({ state }) => state === 'StepPaused',
  'traffic-routing-member': ({ state }) => state === 'StepPaused',
};

function crossSection(snapshots) {
  return Object.entries(CROSS_SECTION).map(([name, fits]) =>
    snapshots.findLast((each) => each.story.endsWith(`/${name}`) && fits(positionOf(each), each.line)),
  );
}

/** The snapshot as if it had just been taken in `namespace`, of a Rollout whose hooks are at `hookUrl`. */
function moved(snapshot, namespace, hookUrl) {
  const json = JSON.stringify(snapshot);
  const found = (pattern) => [...new Set(json.match(pattern))];
  const age = Date.now() - Date.parse(snapshot.at);
  const later = (time) => new Date(Date.parse(time) + age).toISOString();
  return substitute(snapshot, [
    [rolloutIn(snapshot.objects).metadata.namespace, namespace],
    ...found(/http:\/\/127\.0\.0\.1:\d+/g).map((url) => [url, hookUrl]),
    ...found(/\d{4}-\d\d-\d\dT[\d:.]+Z/g).map((time) => [time, later(time)]),
  ]);
}

function canBeServed(snapshot) {
  const { objects } = snapshot;
  const { selector } = objects.find(({ kind, metadata }) => kind === 'Service' && metadata.name === 'web').spec;
  const isPinned = 'pod-template-hash' in selector || 'controller-revision-hash' in selector;
  // A workload whose hold was wiped has all its pods replaced before any controller starts to unpin its Service.
  const losesPinnedPods = isPinned && ['Unheld', 'Leftovers'].includes(exitOf(snapshot));
  // The sandbox's proxy serves these two kinds of route.
  const isRouted = objects.some(({ kind }) => ['HTTPRoute', 'Ingress'].includes(kind));
  return isRouted && !isOutOfService(snapshot) && !losesPinnedPods;
}

/** Approves each step that asks for it. Resolves to the Rollout's last status, unless it has been deleted. */
async function finish(app, snapshot) {
  if (exitOf(snapshot) === 'Deleted') return app.gone();
  if (rolloutIn(snapshot.objects).metadata.annotations?.['sluice.dev/detached'])
    expect(await app.sluice('attach', 'web')).to.include({ code: 0 });
  const isOver = ({ position, waitingFor }) => !position || position.ended || waitingFor?.reason === 'ScaledDown';
  const willAsk = exitOf(snapshot) === 'Success' || exitOf(snapshot) === 'Restart';
  const { canaryStatus, blueGreenStatus } = rolloutIn(snapshot.objects).status;
  const { nextStepIndex, currentStepIndex } = blueGreenStatus ?? canaryStatus;
  // A jump back that the controller has yet to see must not be taken for a request for approval.
  let passed = nextStepIndex > 0 && nextStepIndex < currentStepIndex ? currentStepIndex : undefined;
  for (;;) {
    const asks = (status) => willAsk && status.waitingFor?.reason === 'Approval' && status.currentStepIndex !== passed;
    const status = await app.reach('a pause or the end', (each) => isOver(each) || asks(each));
    if (isOver(status)) return status;
    passed = status.currentStepIndex;
    await app.annotate('sluice.dev/approve', `${status.position.revision}/${passed}`);
  }
}

async function expectFinished(app, snapshot) {
  const status = await finish(app, snapshot);
  if (status) expectHistory(snapshot, status);
  const typeOf = ({ apiVersion, kind }) => app.client.discover(apiVersion, kind);
  if (staysHeld(snapshot)) {
    expectAtRest(snapshot, status);
    const stable = workloadIn(snapshot.authored);
    await app.client.patch(await typeOf(stable), app.name, {
      type: 'merge',
      body: { spec: { template: stable.spec.template } },
    });
    await app.reach('the revert', ({ position }) => !position);
  }
  await app.untilObjects('the final pods', PODS, (pods) => `${pods.map(imageOf)}` === `${finalImages(snapshot)}`);
  const types = [DEPLOYMENTS, REPLICA_SETS, SERVICES, INGRESSES, ...(await Promise.all(snapshot.authored.map(typeOf)))];
  expectNothingLeft(snapshot, (await Promise.all(types.map((type) => app.list(type)))).flat());
}

/** A case for a snapshot of a story. `load` resolves to whether requests can be served. */
function snapshotCase(recorded) {
  let snapshot;
  return {
    title: `is finished from ${titleOf(recorded)}`,
    async load(app, hookUrl) {
      snapshot = moved(recorded, app.namespace, hookUrl);
      await restore(app, snapshot.objects);
      return canBeServed(snapshot);
    },
    check: (app) => expectFinished(app, snapshot),
  };
}

/** A case for one of the YAML files, which each hold a canary Deployment on its way to a promotion. */
function yamlCase(file) {
  const objects = parseAllDocuments(readFileSync(new URL(file, RECORDINGS), 'utf8')).map((each) => each.toJS());
  const { position } = rolloutIn(objects).status;
  return {
    title: `is resumed from ${file} and promoted`,
    async load(app) {
      objects.find(({ kind }) => kind === 'HTTPRoute').spec.hostnames = [app.host];
      await restore(app, objects);
      return true;
    },
    async check(app) {
      if (position.state === 'StepPaused') await app.approve();
      const { history } = await app.ended('Promoted');
      expect(history[0], 'the same release').to.include({ revision: position.revision, startedAt: position.startedAt });
      expect(
        app.writes().filter(({ verb }) => verb === 'create'),
        'objects made again',
      ).to.deep.equal([]);
      expect((await app.get('service')).spec.selector).to.deep.equal({ app: 'web' });
      expect(
        (await app.get('route')).spec.rules[0].backendRefs.map(({ name, weight }) => [name, weight]),
      ).to.deep.equal([['web', 1]]);
      await app.expectNoCanary();
    },
  };
}

async function play(app, { check }) {
  try {
    await check(app);
    if (app.loads.length > 0) {
      await until('enough requests', () => app.loads[0].samples.length > 50);
      await app.expectNothingLost();
    }
    app.expectNoErrorLogged();
  } catch (error) {
    error.message += `\n${app.transcript()}`;
    throw error;
  } finally {
    await app.stopLoads();
  }
}

/** Restores all the cases in one cluster, puts them under load, and only then starts the controller. */
function describeInOneCluster(title, cases) {
  describe(title, function () {
    this.timeout(180_000);
    const cluster = new TestCluster({ crds: crdsOf('istio') });
    let external, apps, results;

    before(async function () {
      await cluster.startEmpty(await requireTools(this));
      external = await startExternal(cluster.sandbox);
      apps = cases.map(() => cluster.app());
      const served = await Promise.all(
        apps.map(async (app, index) => {
          await app.createNamespace();
          if (!(await cases[index].load(app, external.receiver.url))) return [];
          await app.untilServing();
          return [app];
        }),
      );
      for (const app of served.flat()) app.load(RATE);
      await cluster.startController(external.flags);
      results = apps.map((app, index) => play(app, cases[index]).catch((error) => error));
    });
    after(async () => {
      await Promise.all((apps ?? []).map((app) => app.stopLoads()));
      external?.receiver.stop();
      await cluster.sandbox?.stop();
    });

    for (const [index, { title }] of cases.entries()) {
      it(title, async () => {
        const failure = await results[index];
        if (failure) throw failure;
      });
    }
  });
}

const snapshots = process.env.UPGRADE === 'all' ? readSnapshots() : crossSection(readSnapshots());
const yamlFiles = readdirSync(RECORDINGS).filter((file) => file.endsWith('.yaml'));
const cases = [...yamlFiles.map(yamlCase), ...snapshots.map(snapshotCase)].filter(({ title }) =>
  title.includes(process.env.ONLY ?? ''),
);
for (let first = 0; first < cases.length; first += SNAPSHOTS_PER_CLUSTER) {
  const title = `a release that an earlier version left in flight, under load (cluster ${first / SNAPSHOTS_PER_CLUSTER + 1})`;
  describeInOneCluster(title, cases.slice(first, first + SNAPSHOTS_PER_CLUSTER));
}
