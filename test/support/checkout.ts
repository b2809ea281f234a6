import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse, stringify } from 'yaml';
import { PODS } from '../../src/core/objects/kinds.js';
import { CLI } from '../../src/sandbox/sluice.js';
import { run } from './cluster.js';
import { blocksIn } from './docs.js';
import { ProcessPod } from './install/process-pod.js';

/** A team's repository, and a shell in it that reaches only the app's namespace in the sandbox. */
export class Checkout {
  constructor(app, helm) {
    const { directory, kubeconfig, tools } = app.cluster.sandbox;
    this.app = app;
    this.root = join(directory, app.namespace);
    const config = parse(readFileSync(kubeconfig, 'utf8'));
    for (const { context } of config.contexts) context.namespace = app.namespace;
    this.write('kubeconfig', stringify(config), 0o600);
    this.write('bin/sluice', `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`, 0o755);
    symlinkSync(tools.kubectl, join(this.root, 'bin/kubectl'));
    symlinkSync(helm, join(this.root, 'bin/helm'));
    this.write('chart/Chart.yaml', stringify({ apiVersion: 'v2', name: 'web', version: '1.0.0' }));
    this.write('chart/templates/app.yaml', '{{- range .Values.objects }}\n---\n{{ toYaml . }}\n{{- end }}\n');
  }

  write(path, text, mode) {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    writeFileSync(join(this.root, path), text, { mode });
  }

  /** Runs a script on the app's manifests as they are now: in `manifests/`, and as the values of `chart/`. */
  sh(script) {
    const { root, app } = this;
    const objects = Object.values(app.manifests);
    this.write('manifests/app.yaml', objects.map((object) => stringify(object)).join('---\n'));
    this.write('chart/values.yaml', stringify({ objects }));
    const environment = [`HOME=${root}`, `KUBECONFIG=${root}/kubeconfig`, `PATH=${root}/bin:/usr/bin:/bin`];
    return run('env', ['-i', ...environment, 'sh', '-ec', `cd; ${script}`]);
  }

  /** Adds the manual's hook to the chart, and runs its pods. */
  async addWaitHook() {
    const { cluster, namespace } = this.app;
    this.write('chart/templates/wait.yaml', blocksIn('how-to/pipelines', 'With Helm', 'yaml')[0]);
    const started = new Set();
    const onChange = (pod) => {
      if (started.has(pod.metadata.uid)) return;
      started.add(pod.metadata.uid);
      void new ProcessPod(cluster, pod)
        .run()
        .catch((error) => cluster.logs.push({ rollout: `${namespace}/web`, level: 'error', error }));
    };
    await this.app.watch(PODS, onChange, 'job-name=web-wait');
  }
}
