import { expect } from 'chai';
import jsonPatch from 'fast-json-patch';
import { parse, stringify } from 'yaml';
import { HELM } from '../../config/generate/helm.js';
import { findToolSet } from '../../src/sandbox/tools.js';
import { Checkout } from '../support/checkout.js';
import { blocksIn } from '../support/docs.js';
import { ONE_POD } from '../support/native-styles.js';
import { useSharedCluster } from '../support/scenarios.js';

const CONFIG_MAPS = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' };
const setImage = (app, tag) => (app.manifests.deployment.spec.template.spec.containers[0].image = `web:${tag}`);

/** An app that `script` installs, once `prepare` has added to its repository. */
function installedBy(script, prepare, options) {
  const install = async (app) => {
    app.checkout = new Checkout(app, (await findToolSet(HELM, () => undefined)).helm);
    await prepare?.(app.checkout);
    const { code, stderr } = await app.checkout.sh(script);
    expect(code, stderr).to.equal(0);
  };
  return { steps: ONE_POD, replicas: 2, install, ...options };
}

describe("the manual's commands", function () {
  const { scenario } = useSharedCluster(this);

  const [pipeline] = blocksIn('how-to/pipelines', 'With kubectl', 'sh');
  scenario('for a pipeline ship what passes its tests, and only that', installedBy(pipeline), async (app) => {
    const deploy = async (tag, passes) => {
      setImage(app, tag);
      app.checkout.write('smoke-test', `#!/bin/sh\n${passes}\n`, 0o755);
      return (await app.checkout.sh(pipeline)).code;
    };
    expect([await deploy('v2', false), await deploy('v3', true)]).to.deep.equal([2, 0]);
    expect((await app.status()).history.map(({ outcome }) => outcome)).to.deep.equal(['Promoted', 'Aborted']);
  });

  const withHook = installedBy('helm install web ./chart', (checkout) => checkout.addWaitHook());
  scenario('for Helm wait for the release, and go back with no steps', withHook, async (app) => {
    setImage(app, 'v2');
    const upgrade = app.checkout.sh(blocksIn('how-to/pipelines', 'With Helm', 'sh')[0]);
    await app.pausedAt(1);
    await app.approve();
    expect(await upgrade).to.include({ code: 0 });
    expect((await app.status()).history[0].outcome).to.equal('Promoted');
    expect(await app.checkout.sh(blocksIn('how-to/pipelines', 'Go back in an incident', 'sh')[0])).to.include({
      code: 0,
    });
    await app.untilPodsRun('v1');

    expect(await app.checkout.sh('sluice undo web --now; sluice wait web')).to.include({ code: 0 });
    await app.untilPodsRun('v2');
    setImage(app, 'v3');
    expect(await app.checkout.sh('helm upgrade web ./chart --no-hooks')).to.include({ code: 0 });
  });

  const [sync] = blocksIn('how-to/gitops', 'What Sluice changes', 'sh');
  const kustomize = (checkout) => {
    const [generator] = blocksIn('how-to/gitops', 'Configuration', 'yaml');
    checkout.write('kustomization.yaml', stringify({ resources: ['manifests/app.yaml'] }) + generator);
    checkout.write('config.yaml', 'colour: blue');
  };
  const edit = ({ deployment }) =>
    (deployment.spec.template.spec.containers[0].envFrom = [{ configMapRef: { name: 'web-config' } }]);
  const [apply] = sync.split('\n');
  scenario(
    'for GitOps find no drift, and release a change of configuration',
    installedBy(apply, kustomize, { style: 'partition', edit }),
    async (app) => {
      app.checkout.write('config.yaml', 'colour: green');
      await app.checkout.sh(apply);
      await app.restsAt(1, 20);
      const { code, stdout } = await app.checkout.sh(sync);
      expect(code, stdout).to.equal(0);
      const maps = await app.list(CONFIG_MAPS);
      const configOf = ({ spec }) =>
        maps.find(({ metadata }) => metadata.name === spec.containers[0].envFrom[0].configMapRef.name).data[
          'config.yaml'
        ];
      expect([...new Set((await app.pods('app=web')).map(configOf))]).to.have.members([
        'colour: blue',
        'colour: green',
      ]);

      const { ignoreDifferences } = parse(blocksIn('how-to/gitops', 'Argo CD', 'yaml')[1]).spec;
      for (const which of ['deployment', 'service', 'route']) {
        const [original, live] = [app.original[which], await app.get(which)];
        const { jsonPointers } = ignoreDifferences.find(({ kind }) => kind === live.kind);
        const drift = jsonPatch.compare({ spec: original.spec }, { spec: live.spec }).map(({ path }) => path);
        const isCovered = (path) => [...jsonPointers, '/spec/template'].some((pointer) => path.startsWith(pointer));
        expect(drift, which).not.to.have.length(0);
        expect(
          drift.filter((path) => !isCovered(path)),
          which,
        ).to.deep.equal([]);
      }

      const waiting = app.checkout.sh(blocksIn('how-to/gitops', 'Flux', 'sh')[0]);
      await app.approve();
      expect(await waiting).to.include({ code: 0 });
      expect((await app.status()).history[0].outcome).to.equal('Promoted');
    },
  );
});
