import { Agent, get, type RequestOptions } from 'node:http';

const REQUEST_TIMEOUT_MS = 5000;
const MAX_RUN_MS = 15 * 60_000;

interface LoadOptions {
  /** The port on 127.0.0.1 to send to. */
  port: number;
  /** The Host header; it is never resolved. */
  host: string;
  path?: string;
  headers?: Record<string, string>;
  ratePerSecond: number;
}

export interface Sample {
  /** `Date.now()` when the request was sent. */
  sentAt: number;
  /** The HTTP status, or 0 if no complete response came, in which case `body` has the error. */
  status: number;
  body: string;
  pod?: string;
  /** The `x-echo` header, as the pod received it. */
  echo?: string;
}

export interface Load {
  /** Grows as requests finish. */
  samples: Sample[];
  /** Waits for the requests in flight. */
  stop(): Promise<Sample[]>;
}

/** Sends GETs at a fixed rate, however slow the answers, and never retries. It stops by itself after 15 minutes. */
export function startLoad(options: LoadOptions): Load {
  const { port, host, path = '/', headers, ratePerSecond } = options;
  if (!(ratePerSecond > 0 && Number.isFinite(ratePerSecond)))
    throw new RangeError(`${ratePerSecond} is not a valid rate`);
  const agent = new Agent({ keepAlive: true });
  const target = { host: '127.0.0.1', port, path, headers: { ...headers, host }, agent };
  const samples: Sample[] = [];
  const requests: Promise<unknown>[] = [];
  const began = performance.now();

  // Timers run late, so each tick sends all that is due.
  const sendDue = (): void => {
    const due = ((performance.now() - began) / 1000) * ratePerSecond;
    while (requests.length < due) requests.push(send(target).then((sample) => samples.push(sample)));
  };
  const stop = async (): Promise<Sample[]> => {
    clearInterval(ticker);
    clearTimeout(deadline);
    await Promise.all(requests);
    agent.destroy();
    return samples;
  };
  const ticker = setInterval(sendDue, 1000 / ratePerSecond);
  const deadline = setTimeout(() => void stop(), MAX_RUN_MS);
  return { samples, stop };
}

/** Uses events and a plain timer, because an AbortSignal and an async iterator would cost as much as the request. */
function send(target: RequestOptions): Promise<Sample> {
  const sentAt = Date.now();
  return new Promise((resolve) => {
    const finish = (sample: Omit<Sample, 'sentAt'>): void => {
      clearTimeout(timer);
      resolve({ sentAt, ...sample });
    };
    const fail = (error: Error): void => {
      finish({ status: 0, body: error.message });
    };
    const request = get(target, (response) => {
      const [pod, echo] = ['x-pod', 'x-echo'].map((name) => response.headers[name]?.toString());
      let body = '';
      response.setEncoding('utf8').on('data', (chunk: string) => (body += chunk));
      response.on('error', fail).on('end', () => {
        finish({ status: response.statusCode ?? 0, body, pod, echo });
      });
    }).on('error', fail);
    const timer = setTimeout(() => request.destroy(new Error('no whole answer in time')), REQUEST_TIMEOUT_MS);
  });
}
