import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { SourceReader } from '../../../src/controller/external/sources/source-reader.js';
import { loadSources } from '../../../src/controller/external/sources/sources.js';
import { Receiver } from '../receiver.js';
import { END, START } from './data.js';

export const SIDE = { namespace: 'shop', workload: 'web', revision: 'steady', service: 'web-canary' };

/** A sources file, its credentials' files, and a server for it to name. All are new for each test. */
export class Harness {
  static forEachTest() {
    const self = new Harness();
    beforeEach(async () => {
      self.directory = mkdtempSync(join(tmpdir(), 'sluice-sources-'));
      self.term = new AbortController();
      self.servers = [];
      self.server = await self.serve();
    });
    afterEach(() => {
      self.term.abort();
      for (const server of self.servers) server.stop();
      rmSync(self.directory, { recursive: true });
    });
    return self;
  }

  async serve(options) {
    this.servers.push(await Receiver.start(options));
    return this.servers.at(-1);
  }

  /** Writes a file, and gives the credential that names it. */
  file(name, contents) {
    writeFileSync(join(this.directory, name), contents);
    return { file: join(this.directory, name) };
  }

  /** Takes the file's text or bytes, or its entries. Gives the errors that the controller would log. */
  load(contents, flags = {}) {
    const isText = typeof contents === 'string' || Buffer.isBuffer(contents);
    const { file: sourcesFile } = this.file('sources.yaml', isText ? contents : stringify(contents));
    const errors = [];
    this.sources = loadSources({ sourcesFile, ...flags }, (error) => errors.push(error));
    this.reader = new SourceReader(this.sources, this.term.signal);
    return errors;
  }

  language(source = 'metrics') {
    return this.sources.find(source, SIDE.namespace).language;
  }

  /** Reads a threshold over the data's window. It skips admission, so the query meets the checks made before sending. */
  async read(template, { source = 'metrics', name = 'web', bounds = { max: 0.5 }, ...fields } = {}) {
    const side = { ...SIDE, ...fields };
    const rangeSeconds = END - START;
    const query = this.sources.find(source, side.namespace).language?.fill(template, side, rangeSeconds);
    const checks = [{ kind: 'threshold', query, ...bounds }];
    const call = { kind: 'measure', source, start: START * 1000, end: END * 1000, rangeSeconds, checks };
    return (await this.reader.read({ namespace: side.namespace, name }, call))[0];
  }
}

export const json = (body, code = 200, headers = {}) => [code, JSON.stringify(body), headers];
export const parametersOf = ({ path }) => new URL(path, 'http://127.0.0.1').searchParams;
