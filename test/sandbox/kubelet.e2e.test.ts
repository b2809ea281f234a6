import { expect } from 'chai';
import { ENDPOINT_SLICES, JOBS, PODS } from '../../src/core/objects/kinds.js';
import { isReady } from '../../src/core/objects/pods.js';
import { loopbackOf } from '../../src/sandbox/pod-network.js';
import { endOf } from '../../src/simulator/native/jobs.js';
import { batchJob, behaviour } from '../support/sandbox/batch-job.js';
import { useSharedCluster } from '../support/scenarios.js';

describe("the sandbox's kubelet", function () {
  const { scenario } = useSharedCluster(this);

  const gated = ({ deployment }) => (deployment.spec.template.spec.readinessGates = [{ conditionType: 'Open' }]);
  const setGate = (app, { metadata }, status) =>
    app.kubectl([
      'patch',
      `pod/${metadata.name}`,
      '--subresource=status',
      `--patch=${JSON.stringify({ status: { conditions: [{ type: 'Open', status }] } })}`,
    ]);

  async function podThat(app, what, goal) {
    let pod;
    await app.untilObjects(what, PODS, (all) => ([pod] = all).length > 0 && goal(pod));
    return pod;
  }

  async function install(app) {
    await app.apply(Object.values(app.manifests));
    const isGated = ({ status }) => status.conditions?.some(({ reason }) => reason === 'ReadinessGatesNotReady');
    await setGate(app, await podThat(app, 'the gate to be closed', isGated), 'True');
  }

  scenario(
    'updates a pod in place: unready behind its gate, and on the new image only after its preStop',
    { replicas: 1, preStop: 1, proxied: false, edit: gated, install },
    async (app) => {
      const [pod] = await app.pods('app=web');
      await setGate(app, pod, 'False');
      await podThat(app, 'the pod to be unready', (each) => !isReady(each));

      const began = performance.now();
      const body = [{ op: 'replace', path: '/spec/containers/0/image', value: 'web:v2' }];
      await app.client.patch(PODS, pod.metadata, { type: 'json', body });
      await podThat(app, 'the restart', ({ status }) => status.containerStatuses[0].image === 'web:v2');
      expect(performance.now() - began).to.be.at.least(1000);
      expect(await (await fetch(`http://${loopbackOf(pod.status.podIP)}:8080`)).text()).to.equal('v2');
    },
  );

  const plain = { replicas: 1, proxied: false };
  const urlOf = (pod, path = '') => `http://${loopbackOf(pod.status.podIP)}:8080${path}`;

  /** A pod that only the Service of its name selects. */
  function server({ namespace }, name, settings) {
    const metadata = { namespace, name, labels: { server: name }, annotations: behaviour(settings) };
    return [
      { apiVersion: 'v1', kind: 'Pod', metadata, spec: { containers: [{ name: 'web', image: 'web:v1' }] } },
      {
        apiVersion: 'v1',
        kind: 'Service',
        metadata,
        spec: { selector: metadata.labels, ports: [{ port: 80, targetPort: 8080 }] },
      },
    ];
  }

  async function named(app, type, name, goal) {
    let object;
    const find = (all) => all.find(({ metadata }) => metadata.name === name);
    await app.untilObjects(`${type.kind} ${name}`, type, (all) => (object = find(all)) !== undefined && goal(object));
    return object;
  }

  scenario("runs a smoke test against the Service that a Job's environment names", plain, async (app) => {
    await app.apply([...server(app, 'good', {}), ...server(app, 'bad', { 'error-rate': 1 })]);
    const isListed = (slices, name) =>
      slices.some(({ endpoints }) =>
        endpoints?.some(({ targetRef, conditions }) => targetRef.name === name && conditions.ready),
      );
    await app.untilObjects('endpoints', ENDPOINT_SLICES, (all) => isListed(all, 'good') && isListed(all, 'bad'));
    const smoke = async (name) => {
      const containers = [{ name: 'test', image: 'test:v1', env: [{ name: 'TARGET', value: name }] }];
      const job = batchJob({ 'get-service-in': 'TARGET' }, { backoffLimit: 0 }, { containers });
      await app.apply([{ ...job, metadata: { namespace: app.namespace, name } }]);
      return endOf(await named(app, JOBS, name, endOf)).type;
    };
    expect(await Promise.all(['good', 'bad', 'absent'].map(smoke))).to.deep.equal(['Complete', 'Failed', 'Failed']);
    const metrics = await fetch(urlOf(await named(app, PODS, 'bad', isReady), '/metrics'));
    expect(await metrics.text()).to.equal('http_requests_total{code="500"} 1\n');
  });

  scenario('restarts a server that crashes, and backs off', plain, async (app) => {
    await app.apply(server(app, 'crashing', { 'crash-after-seconds': 0.2, 'exit-code': 2, 'crash-times': 3 }));
    const containerOf = ({ status }) => status.containerStatuses?.[0];
    const waiting = await named(app, PODS, 'crashing', (pod) => containerOf(pod)?.state.waiting);
    const { state, lastState } = containerOf(waiting);
    expect([waiting.status.phase, isReady(waiting), state.waiting.reason]).to.deep.equal([
      'Running',
      false,
      'CrashLoopBackOff',
    ]);
    expect(lastState.terminated)
      .to.include({ reason: 'Error', exitCode: 2 })
      .and.include.keys('startedAt', 'finishedAt');
    const recovered = await named(app, PODS, 'crashing', (pod) => containerOf(pod).restartCount === 3 && isReady(pod));
    expect(await (await fetch(urlOf(recovered))).text()).to.equal('v1');
  });

  scenario('answers slowly, and says so in a histogram', plain, async (app) => {
    await app.apply(server(app, 'slow', { 'delay-seconds': 0.3 }));
    const pod = await named(app, PODS, 'slow', isReady);
    expect(await (await fetch(urlOf(pod))).text()).to.equal('v1');
    expect((await (await fetch(urlOf(pod, '/metrics'))).text()).split('\n')).to.include.members([
      'http_requests_total{code="200"} 1',
      'http_duration_seconds_bucket{le="0.25"} 0',
      'http_duration_seconds_bucket{le="+Inf"} 1',
      'http_duration_seconds_count 1',
    ]);
  });
});
