import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:net';

/** These are below the ephemeral range, so that no outgoing connection takes a port between picking and binding. */
const LOWEST_PORT = 20_000;
const PORT_COUNT = 12_000;

let cursor = randomInt(PORT_COUNT);

/** A port that is free on 127.0.0.1 now. Successive calls yield different ports. */
export async function freePort(): Promise<number> {
  for (let tries = 0; tries < PORT_COUNT; tries++) {
    const port = LOWEST_PORT + (cursor++ % PORT_COUNT);
    const server = await tryListen('127.0.0.1', port);
    if (!server) continue;
    await once(server.close(), 'close');
    return port;
  }
  throw new Error('no free port on 127.0.0.1');
}

/** Listens on the address to reserve it, or returns undefined if it is in use. */
export async function tryListen(host: string, port: number): Promise<Server | undefined> {
  const server = createServer((socket) => socket.destroy());
  try {
    await once(server.listen(port, host), 'listening');
    return server;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return undefined;
    throw error;
  }
}
