import { once } from 'node:events';
import type { Server } from 'node:net';
import type { PodBehaviour } from './pod-behaviour.js';

/** The server that takes the place of a pod's containers. */
export abstract class PodApplication {
  protected abstract readonly server: Server;

  constructor(public behaviour: PodBehaviour) {}

  get listening(): boolean {
    return this.server.listening;
  }

  async listen(host: string): Promise<void> {
    await once(this.server.listen(this.behaviour.port, host), 'listening');
  }

  /** Refuses new connections, and answers the requests that have arrived. */
  abstract close(): Promise<void>;

  abstract kill(): void;
}
