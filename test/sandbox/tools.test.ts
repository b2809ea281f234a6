import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { findTools, KUBERNETES_VERSIONS, ToolsUnavailable } from '../../src/sandbox/tools.js';
import { rejection } from '../kube/mock-api.js';

describe('findTools', () => {
  const SERVERS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'traefik'];
  const ALL = [...SERVERS, 'kubectl'];
  const INSTALL = `echo "$@"; PATH=/usr/bin:/bin; mkdir -p "$4/bin"; cd "$4/bin"; touch ${ALL.join(' ')}; chmod +x *`;
  const environment = process.env;
  let root: string;
  let lines: string[];

  beforeEach(() => {
    root = mkdtempSync(join(tmpdir(), 'sluice-tools-'));
    lines = [];
    process.env = { PATH: join(root, 'path'), XDG_CACHE_HOME: join(root, 'cache') };
  });

  afterEach(() => {
    process.env = environment;
    rmSync(root, { recursive: true });
  });

  function provide(directory: string, programs: string[], script = '', mode = 0o755) {
    mkdirSync(join(root, directory), { recursive: true });
    for (const program of programs) writeFileSync(join(root, directory, program), `#!/bin/sh\n${script}\n`, { mode });
  }

  const find = () => findTools((line) => lines.push(line));
  const cached = () => readdirSync(join(root, 'cache', 'sluice'));

  for (const directory of ['tools', 'tools/bin']) {
    it(`prefers ${directory} under SLUICE_TOOLS to PATH, program by program`, async () => {
      provide('path', ALL);
      provide(directory, ['etcd']);
      provide(directory, ['traefik'], '', 0o644);
      process.env.SLUICE_TOOLS = join(root, 'tools');
      expect(await find()).to.include({ etcd: join(root, directory, 'etcd'), traefik: join(root, 'path/traefik') });
    });
  }

  it('prefers the kubectl beside the API server', async () => {
    provide('path', ['kubectl']);
    provide('later', ALL);
    process.env.PATH += `:${join(root, 'later')}`;
    expect((await find()).kubectl).to.equal(join(root, 'later/kubectl'));
  });

  it('says what is missing and what to do when there is no installer', async () => {
    provide('path', ['etcd', 'kube-apiserver', 'kube-controller-manager']);
    const error = await rejection(find());
    expect(error).to.be.instanceOf(ToolsUnavailable);
    expect(error.message).to.contain('needs traefik, kubectl.').and.contain('SLUICE_TOOLS');
  });

  it('installs pinned versions from conda-forge alone, once', async () => {
    provide('path', ['conda'], INSTALL);
    const tools = await find();
    expect(lines.at(-1)).to.contain('--override-channels --channel conda-forge kubernetes-server=1.34.3');
    expect(dirname(tools.etcd)).to.equal(join(root, 'cache/sluice', cached()[0], 'bin'));
    lines = [];
    expect(await find()).to.deep.equal(tools);
    expect(lines).to.deep.equal([]);
  });

  it('installs the Kubernetes that SLUICE_KUBERNETES names, whatever is on PATH', async () => {
    provide('path', ALL);
    provide('path', ['conda'], INSTALL);
    for (const [name, version] of [
      ['oldest', KUBERNETES_VERSIONS.oldest],
      ['1.31.4', '1.31.4'],
    ]) {
      process.env.SLUICE_KUBERNETES = name;
      expect((await find())['kube-apiserver']).to.include(`/cache/sluice/kubernetes-server-${version}_`);
    }
  });

  it('refuses a SLUICE_KUBERNETES that is no version, or that SLUICE_TOOLS would override', async () => {
    process.env.SLUICE_KUBERNETES = 'latest';
    expect((await rejection(find())).message).to.include('must be oldest, newest or a version');
    Object.assign(process.env, { SLUICE_KUBERNETES: 'oldest', SLUICE_TOOLS: root });
    expect((await rejection(find())).message).to.include('not both');
  });

  it('lets two installs race', async () => {
    provide('path', ['micromamba'], INSTALL);
    const [one, other] = await Promise.all([find(), find()]);
    expect(one).to.deep.equal(other);
    expect(cached()).to.have.length(1);
  });

  it('keeps nothing of a failed install, and quotes the installer', async () => {
    provide('path', ['micromamba'], `${INSTALL}; echo disk full >&2; exit 1`);
    const error = await rejection(find());
    expect(error).to.be.instanceOf(ToolsUnavailable);
    expect(error.message).to.contain('disk full');
    expect(cached()).to.deep.equal([]);
  });
});
