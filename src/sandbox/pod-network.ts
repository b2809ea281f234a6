import { isIPv4, type Server } from 'node:net';
import { tryListen } from './ports.js';

/** 198.18.0.0/16 is split into blocks of four /24 subnets, and each sandbox takes one block. */
const BLOCKS = 64;
const SUBNETS_PER_BLOCK = 4;
const HOSTS_PER_SUBNET = 254;
const LOCK_PORT = 19_918;

/** EndpointSlices refuse loopback addresses, so a pod is known as 198.18.x.y and listens on 127.18.x.y. */
export class PodNetwork {
  readonly #inUse = new Set<string>();
  #cursor = 0;

  private constructor(
    private readonly firstSubnet: number,
    private readonly lock: Server,
  ) {}

  /** Locks a free block with a listening socket, which the kernel releases however this process ends. */
  static async claim(): Promise<PodNetwork> {
    for (let block = 0; block < BLOCKS; block++) {
      const firstSubnet = block * SUBNETS_PER_BLOCK;
      const lock = await tryListen(`127.18.${firstSubnet}.0`, LOCK_PORT);
      if (lock) return new PodNetwork(firstSubnet, lock);
    }
    throw new Error(`no block of pod addresses is free: port ${LOCK_PORT} is taken throughout 127.18.0.0/16`);
  }

  /** Allocates round-robin, so that a late request for a deleted pod does not reach a new pod at the same address. */
  allocate(): string {
    const size = SUBNETS_PER_BLOCK * HOSTS_PER_SUBNET;
    if (this.#inUse.size === size) throw new Error(`all ${size} pod addresses are in use`);
    for (;;) {
      const index = this.#cursor++ % size;
      const subnet = this.firstSubnet + Math.floor(index / HOSTS_PER_SUBNET);
      const address = `198.18.${subnet}.${(index % HOSTS_PER_SUBNET) + 1}`;
      if (this.#inUse.has(address)) continue;
      this.#inUse.add(address);
      return address;
    }
  }

  release(address: string): void {
    this.#inUse.delete(address);
  }

  owns(address: string): boolean {
    if (!isIPv4(address) || !address.startsWith('198.18.')) return false;
    const subnet = Number(address.split('.')[2]) - this.firstSubnet;
    return subnet >= 0 && subnet < SUBNETS_PER_BLOCK;
  }

  close(): void {
    this.lock.close();
  }
}

export function loopbackOf(podAddress: string): string {
  return podAddress.replace(/^\d+/, '127');
}
