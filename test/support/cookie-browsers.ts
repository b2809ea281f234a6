import { Agent, get } from 'node:http';
import { text } from 'node:stream/consumers';
import PQueue from 'p-queue';

/** Browsers with a cookie jar each, before the sandbox's proxy. */
export class Browsers {
  /** How many times one has had an answer from v1 after one from v2. */
  wentBack = 0;

  constructor({ cluster, host }, count) {
    this.target = { host: '127.0.0.1', port: cluster.sandbox.proxyPort };
    this.host = host;
    this.all = Array.from({ length: count }, () => ({ jar: new Map([['session', 'own']]) }));
  }

  /** Each makes some requests. Resolves to the percentage whose last answer came from v2. */
  async visit(requests) {
    const agent = new Agent({ keepAlive: true });
    const browse = (browser) => async () => {
      for (let each = 0; each < requests; each++) await this.request(browser, agent);
    };
    await new PQueue({ concurrency: 4 }).addAll(this.all.map(browse)).finally(() => agent.destroy());
    return (100 * this.all.filter(({ tag }) => tag === 'v2').length) / this.all.length;
  }

  async request(browser, agent) {
    const headers = { host: this.host, cookie: [...browser.jar].map((pair) => pair.join('=')).join('; ') };
    const response = await new Promise((resolve, reject) =>
      get({ ...this.target, headers, agent }, resolve).on('error', reject),
    );
    const tag = await text(response);
    if (response.statusCode !== 200) throw new Error(`a browser got ${response.statusCode}: ${tag}`);
    for (const cookie of response.headers['set-cookie'] ?? []) browser.jar.set(...cookie.split(';')[0].split('='));
    if (browser.tag === 'v2' && tag === 'v1') this.wentBack++;
    browser.tag = tag;
  }
}
