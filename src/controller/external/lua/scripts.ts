import type { KubeObject } from '../../../core/objects/object.js';
import { CONFIG_MAPS, SCRIPTS_CONFIG_MAP, type ScriptSources } from '../../../core/traffic/scripts.js';
import type { KubeClient } from '../../../kube/client.js';
import { Informer, type InformerOptions } from '../../../kube/informer.js';

/** The scripts in the controller's ConfigMap. It is not watched until a Rollout needs it. */
export class LuaScripts {
  readonly #informer: Informer<KubeObject & { data?: ScriptSources }>;

  constructor(
    client: KubeClient,
    namespace: string,
    watchers: Pick<InformerOptions<KubeObject>, 'onChange' | 'onError'>,
  ) {
    const scope = { namespace, fieldSelector: `metadata.name=${SCRIPTS_CONFIG_MAP}` };
    this.#informer = new Informer(client, CONFIG_MAPS, { scope, ...watchers });
  }

  async sources(): Promise<ScriptSources> {
    await this.#informer.startOrFail();
    return this.#informer.list()[0]?.data ?? {};
  }

  stop(): void {
    this.#informer.stop();
  }
}
