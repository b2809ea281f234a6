import { once } from 'node:events';
import { createServer, type Server } from 'node:http';

export interface Address {
  /** Unset for every interface. */
  host: string | undefined;
  port: number;
}

export interface Reply {
  code: number;
  body: string;
  contentType?: string;
}

export async function listen(server: Server, { host, port }: Address): Promise<void> {
  await once(server.listen(port, host), 'listening');
}

/** A plain HTTP server with one handler for each path. */
export function createHttpServer(handlers: Record<string, () => Reply | Promise<Reply>>): Server {
  const byPath = new Map(Object.entries(handlers));
  return createServer((request, response) => {
    const reply = byPath.get(request.url?.split('?')[0] ?? '')?.() ?? { code: 404, body: 'not found\n' };
    void Promise.resolve(reply).then(
      ({ code, body, contentType = 'text/plain' }) =>
        response.writeHead(code, { 'content-type': contentType }).end(body),
      () => response.writeHead(500).end(),
    );
  });
}
