import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { parse, stringify } from 'yaml';
import { NAMESPACES } from '../../src/core/objects/kinds.js';
import { startSandbox } from '../../src/sandbox/sandbox.js';
import { readConfig, SandboxController } from '../../src/sandbox/sluice.js';
import { App } from './app.js';
import { crdsOf } from './crds.js';
import { requireTools } from './sandbox.js';

export const NAMESPACE = 'sluice-system';
export const LAG_MS = 1000;
export const GRACE_MS = 2000;
const SCENARIO_TIMEOUT_MS = 180_000;

export function run(command, args, input = '') {
  return new Promise((resolve) => {
    const child = execFile(command, args, { maxBuffer: Infinity }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.end(input);
  });
}

/** Resolves to the program's output, and rejects if it fails. */
export async function succeed(command, args, options) {
  return (await promisify(execFile)(command, args, { maxBuffer: Infinity, ...options })).stdout.trim();
}

/** A sandbox with the built controller running in it, under the chart's ServiceAccount. */
export class TestCluster {
  logs = [];
  apps = 0;

  /** `build` is the module that gives the controller and its manifests. Another checkout's runs another version. */
  constructor({ crds = [], build = { readConfig, SandboxController } } = {}) {
    this.crds = crds;
    this.build = build;
  }

  async start(tools) {
    await this.startEmpty(tools);
    await this.startController();
    return this;
  }

  async startEmpty(tools) {
    this.tools = tools;
    this.sandbox = await startSandbox({
      tools,
      crds: [...this.build.readConfig('crd/rollouts.yaml'), ...crdsOf('gateway-api'), ...this.crds],
      proxyLagMs: LAG_MS,
    });
    this.client = this.sandbox.client;
  }

  async startController(flags = []) {
    const access = this.build
      .readConfig('install/sluice.yaml')
      .filter(({ kind }) => /^(Namespace|ServiceAccount)$|Role/.test(kind));
    // The one addition: with --webhook-url the controller makes the webhook configurations that the chart would.
    access.find(({ metadata }) => metadata.name === 'sluice-webhooks').rules[0].verbs.push('create');
    await this.sandbox.apply(access);
    const config = parse(readFileSync(this.sandbox.controllerKubeconfig, 'utf8'));
    config.users[0].user.token = await this.tokenOf(NAMESPACE, 'sluice');
    writeFileSync(this.sandbox.controllerKubeconfig, stringify(config));
    this.controller = await this.build.SandboxController.start(this.sandbox, (line) => this.logs.push(line), flags);
  }

  async tokenOf(namespace, serviceAccount, flags = []) {
    const { code, stdout, stderr } = await this.kubectl(['create', 'token', serviceAccount, '-n', namespace, ...flags]);
    if (code !== 0) throw new Error(stderr);
    return stdout.trim();
  }

  /** The sample, in a namespace of its own. */
  app(options = {}) {
    return new App(this, `app-${++this.apps}`, options);
  }

  kubectl(args, input) {
    return run(
      this.tools.kubectl,
      ['--kubeconfig', this.sandbox.kubeconfig, '--cache-dir', this.sandbox.directory, ...args],
      input,
    );
  }
}

/** Gives the enclosing suite a cluster. */
export function useCluster(suite, crds = []) {
  const cluster = new TestCluster({ crds });
  suite.timeout(SCENARIO_TIMEOUT_MS);
  before(async function () {
    await cluster.start(await requireTools(this));
  });
  after(() => cluster.sandbox?.stop());
  return cluster;
}

/**
 * Returns an `it` whose tests run up to `width` at a time, each with an app of its own.
 * A release is mostly waiting, so this is what lets the suite fit CI.
 */
export function sideBySide(cluster, width = 5) {
  const scenarios = [];
  const play = async ({ options, body }) => {
    const app = cluster.app(options);
    try {
      await app.install();
      await body(app);
      app.expectNoErrorLogged();
    } catch (error) {
      error.message += `\n${app.transcript()}`;
      throw error;
    } finally {
      await app.stopLoads();
      // Its pods would go on taking addresses and time.
      await app.client.delete(NAMESPACES, { name: app.namespace }).catch(() => undefined);
    }
  };
  before(function () {
    const selected = scenarios.filter(({ test }) => !process.env.ONLY || test.fullTitle().includes(process.env.ONLY));
    const lanes = Array.from({ length: width }, (_, lane) => Promise.resolve(lane));
    let turn = Promise.resolve();
    for (const scenario of selected) {
      turn = turn.then(async () => {
        const lane = await Promise.race(lanes);
        const result = play(scenario);
        lanes[lane] = result.then(
          () => lane,
          () => lane,
        );
        return { result };
      });
      scenario.started = turn;
    }
  });
  return (title, options, body) => {
    const scenario = { options, body };
    scenario.test = it(title, async function () {
      if (!scenario.started) this.skip();
      await (
        await scenario.started
      ).result;
    });
    scenarios.push(scenario);
  };
}
