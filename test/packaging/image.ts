import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { ROOT } from '../../config/generate/root.js';
import { freePort } from '../../src/sandbox/ports.js';
import { findToolSet } from '../../src/sandbox/tools.js';
import { until } from '../../src/sandbox/until.js';
import { succeed, TestCluster } from '../support/cluster.js';
import { requireTools } from '../support/sandbox.js';

const NODE_24 = { programs: ['node'], packages: ['nodejs=24.16.0'], ignorePath: true };

describe('the image', function () {
  this.timeout(15 * 60_000);
  const cluster = new TestCluster();
  let storage, flags;
  const buildah = (...args) => succeed('buildah', [...flags, ...args]);
  const inContainer = (...args) => ['run', '--isolation=chroot', ...args];

  /** No registry is needed: a base is the given programs and their libraries, copied from this machine. */
  async function makeBase(name, programs, directories = {}) {
    const container = await buildah('from', 'scratch');
    const root = await buildah('mount', container);
    for (const [path, source] of Object.entries(programs)) {
      const libraries = (await succeed('ldd', [source])).match(/\/\S+(?= \()/g);
      const beside = (library) =>
        library.includes('/../lib/') ? join(dirname(path), '../lib', library.split('/').at(-1)) : library;
      for (const [from, to] of [[source, path], ...libraries.map((library) => [library, beside(library)])]) {
        mkdirSync(dirname(root + to), { recursive: true });
        copyFileSync(realpathSync(from), root + to);
      }
    }
    for (const [path, source] of Object.entries(directories)) await buildah('copy', container, source, path);
    return { container, root, commit: () => buildah('commit', '--rm', container, name) };
  }

  before(async function () {
    await cluster.startEmpty(await requireTools(this));
    storage = mkdtempSync(join(tmpdir(), 'sluice-image-'));
    flags = [`--root=${storage}/root`, `--runroot=${storage}/run`, '--storage-driver=vfs'];
    const prefix = dirname(dirname((await findToolSet(NODE_24, console.error)).node));
    const node = { '/nodejs/bin/node': `${prefix}/bin/node` };
    await (await makeBase('runtime', node)).commit();

    const shell = { '/bin/sh': '/bin/sh', '/bin/rm': '/bin/rm', '/usr/bin/env': '/usr/bin/env' };
    const build = await makeBase('build', { ...node, ...shell }, { '/nodejs/npm': `${prefix}/lib/node_modules/npm` });
    await succeed('ln', ['-s', '../npm/bin/npm-cli.js', `${build.root}/nodejs/bin/npm`]);
    // The build reaches the registry as this machine does.
    const { NODE_EXTRA_CA_CERTS } = process.env;
    const environment = [
      'PATH=/nodejs/bin:/bin',
      `npm_config_registry=${await succeed('npm', ['config', 'get', 'registry'])}`,
    ];
    if (NODE_EXTRA_CA_CERTS) {
      copyFileSync(NODE_EXTRA_CA_CERTS, `${build.root}/ca.crt`);
      environment.push('NODE_EXTRA_CA_CERTS=/ca.crt');
    }
    await buildah('config', ...environment.map((each) => `--env=${each}`), build.container);
    await build.commit();

    const bases = ['--build-arg=BUILD_IMAGE=localhost/build', '--build-arg=RUNTIME_IMAGE=localhost/runtime'];
    await buildah('build', '--isolation=chroot', '--pull-never', ...bases, '--tag=sluice', ROOT);
    await buildah('from', '--pull-never', '--name=sluice', 'localhost/sluice');
  });

  after(async () => {
    await cluster.sandbox?.stop();
    if (storage) rmSync(storage, { recursive: true });
  });

  it('runs Node 24 as a user who can write nowhere in it, and holds no build tools', async () => {
    const script = `
      const fs = require('fs');
      const writable = (path) => { try { return !fs.accessSync(path, fs.constants.W_OK) } catch { return false } };
      console.log(JSON.stringify({
        version: process.versions.node, uid: process.getuid(), app: fs.readdirSync('/app'),
        writable: ['/', '/app', '/app/dist'].filter(writable),
      }))`;
    const found = JSON.parse(await buildah(...inContainer('sluice', 'node', '-e', script)));
    expect(found.version).to.match(/^24\./);
    expect(found).to.deep.include({
      uid: 65532,
      writable: [],
      app: ['LICENSE', 'THIRD-PARTY-NOTICES', 'dist', 'package.json'],
    });
  });

  it('starts from its entry point, holds a revision, and ends cleanly on SIGTERM', async () => {
    const { Entrypoint } = JSON.parse(await buildah('inspect', '--type=image', 'localhost/sluice')).OCIv1.config;
    const kubeconfig = join(storage, 'kubeconfig');
    copyFileSync(cluster.sandbox.controllerKubeconfig, kubeconfig);
    chmodSync(kubeconfig, 0o644);
    const [webhook, health] = [await freePort(), await freePort()];
    const command = [
      ...Entrypoint,
      'controller',
      '--kubeconfig=/kubeconfig',
      `--webhook-url=https://127.0.0.1:${webhook}`,
      '--metrics-bind-address=127.0.0.1:0',
      `--health-probe-bind-address=127.0.0.1:${health}`,
      '--leader-elect',
    ];
    const container = cluster.sandbox.spawn('image', 'buildah', [
      ...flags,
      ...inContainer(`--volume=${kubeconfig}:/kubeconfig:ro`, 'sluice', ...command),
    ]);
    await until('the controller', async () => (await fetch(`http://127.0.0.1:${health}/readyz`)).ok, container);
    const app = cluster.app();
    await app.install();
    await app.deploy('v2');
    await app.pausedAt(1);

    // As a container runtime would: to the entry point's own process, which is the last of buildah's descendants.
    let pid = container.child.pid;
    for (let child = pid; child; child = await succeed('ps', ['-o', 'pid=', '--ppid', `${pid}`]).catch(() => ''))
      pid = Number(child);
    process.kill(pid, 'SIGTERM');
    expect(await container.exited).to.include({ code: 0 });
    const holder = await cluster.kubectl([
      'get',
      'lease',
      'sluice',
      '-n',
      'sluice-system',
      '-o',
      'jsonpath={.spec.holderIdentity}',
    ]);
    expect(holder).to.include({ code: 0, stdout: '' });
  });
});
