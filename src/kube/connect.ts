import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
// The package's index would bring every generated API class into the bundle.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { messageOf } from '../core/objects/api-error.js';
import { KubeClient } from './client.js';
import { KubeconfigFiles, serverOf } from './kubeconfig.js';
import { Transport } from './transport.js';

/** Which cluster to connect to. With neither field set, a process in a pod takes that pod's cluster. */
export interface Selection {
  kubeconfig?: string;
  context?: string;
}

/** Makes no request. The client follows changes to the kubeconfig until it is closed. */
export function connect(
  options: Selection & { fieldManager: string; onWarning?: (message: string) => void },
): KubeClient {
  const { fieldManager, onWarning } = options;
  if (selectsOwnCluster(options)) return new KubeClient(new Transport(ownCluster()), fieldManager);
  const files = filesOf(options);
  const transport = new Transport(files.load(), () => {
    stopFollowing();
  });
  const stopFollowing = files.follow(() => {
    try {
      transport.reconfigure(files.load());
    } catch (error) {
      onWarning?.(`${messageOf(error)}; keeping the last good one`);
    }
  });
  return new KubeClient(transport, fieldManager);
}

export interface Destination {
  /** Unset for the cluster that the process runs in. */
  context: string | undefined;
  namespace: string;
  server: string;
}

/** Where `connect` would go. With `filesFirst`, a default kubeconfig wins over the pod's cluster, as in kubectl. */
export function destinationOf(selection: Selection, filesFirst: boolean): Destination {
  const own = selectsOwnCluster(selection) && !(filesFirst && defaultCandidates().some(existsSync));
  const config = own ? ownCluster() : filesOf(selection).load();
  const context = config.getCurrentContext();
  return {
    context: own ? undefined : context,
    namespace: config.getContextObject(context)?.namespace ?? 'default',
    server: serverOf(config).origin,
  };
}

function selectsOwnCluster({ kubeconfig, context }: Selection): boolean {
  return kubeconfig === undefined && context === undefined && Boolean(process.env.KUBERNETES_SERVICE_HOST);
}

function ownCluster(): KubeConfig {
  const config = new KubeConfig();
  config.loadFromCluster();
  return config;
}

function defaultCandidates(): string[] {
  const listed = (process.env.KUBECONFIG ?? '').split(delimiter).filter((path) => path !== '');
  return listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
}

function filesOf({ kubeconfig, context }: Selection): KubeconfigFiles {
  if (kubeconfig !== undefined) return new KubeconfigFiles([resolve(kubeconfig)], context);
  const candidates = defaultCandidates();
  const paths = candidates.filter((path) => existsSync(path)).map((path) => resolve(path));
  if (paths.length > 0) return new KubeconfigFiles(paths, context);
  throw new Error(`not in a cluster, and no kubeconfig at ${candidates.join(', ')}: set KUBECONFIG to one`);
}
