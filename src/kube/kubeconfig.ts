import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
// The package's index would bring every generated API class into the bundle.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { messageOf } from '../core/objects/api-error.js';

const POLL_MS = 1000;

/** The current context's server. Throws if the configuration cannot be used. */
export function serverOf(config: KubeConfig): URL {
  const context = config.getContextObject(config.getCurrentContext());
  if (!context) throw new Error('it has no current context');
  const cluster = config.getCurrentCluster();
  if (!cluster) throw new Error(`it has no cluster "${context.cluster}"`);
  if (context.user && !config.getCurrentUser()) throw new Error(`it has no user "${context.user}"`);
  if (cluster.proxyUrl) throw new Error('proxy-url is not supported');
  if (!/^https?:\/\//.test(cluster.server)) throw new Error(`the server "${cluster.server}" is not an HTTP(S) URL`);
  return new URL(cluster.server);
}

/** Kubeconfig files, merged as kubectl does: the first to name an entry wins. */
export class KubeconfigFiles {
  #loaded = '';

  constructor(
    private readonly paths: string[],
    /** Replaces the files' current context. */
    private readonly context?: string,
  ) {}

  load(): KubeConfig {
    this.#loaded = this.#contents();
    try {
      const parts = this.paths.map(parse);
      const config = new KubeConfig();
      // Look-ups by name take the first match.
      config.loadFromOptions({
        clusters: parts.flatMap((part) => part.clusters),
        users: parts.flatMap((part) => part.users),
        contexts: parts.flatMap((part) => part.contexts),
        currentContext: this.context ?? parts.find((part) => part.currentContext)?.currentContext ?? '',
      });
      if (this.context !== undefined && !config.getContextObject(this.context))
        throw new Error(`it has no context "${this.context}"`);
      serverOf(config);
      return config;
    } catch (error) {
      // A YAML error goes on to quote the file, which holds credentials.
      const reason = messageOf(error).split('\n', 1).join();
      throw new Error(`cannot use the kubeconfig ${this.paths.join(', ')}: ${reason}`);
    }
  }

  /**
   * Calls back when the contents differ from those last loaded, and returns a function that stops following.
   * It polls, because file events miss renames and symlink swaps.
   */
  follow(onChange: () => void): () => void {
    let previous = this.#loaded;
    const timer = setInterval(() => {
      const contents = this.#contents();
      // A file cut off in the middle of a token still parses, so wait until two polls read the same.
      if (contents === previous && contents !== this.#loaded) onChange();
      previous = contents;
    }, POLL_MS).unref();
    return () => {
      clearInterval(timer);
    };
  }

  #contents(): string {
    try {
      return this.paths.map((path) => readFileSync(path, 'utf8')).join('\0');
    } catch (error) {
      return messageOf(error);
    }
  }
}

function parse(path: string): KubeConfig {
  const contents = readFileSync(path, 'utf8');
  if (contents.trim() === '') throw new Error('the file is empty');
  const config = new KubeConfig();
  config.loadFromString(contents);
  config.makePathsAbsolute(dirname(path));
  // The library wants this flag before it speaks plain HTTP, as `kubectl proxy` does; kubectl asks for none.
  config.clusters = config.clusters.map((cluster) =>
    cluster.server.startsWith('http://') ? { ...cluster, skipTLSVerify: true } : cluster,
  );
  return config;
}
