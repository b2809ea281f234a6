import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse, parseAllDocuments, stringify } from 'yaml';
import * as z from 'zod';
import { lint } from '../../src/cli/lint/lint.js';
import { loadSources } from '../../src/controller/external/sources/sources.js';
import { loadPresets } from '../../src/controller/presets-file.js';
import { codeBlocks, pages } from '../support/docs.js';

const CANARY = {
  enableExtraWorkloadForCanary: true,
  trafficRoutings: [{ service: 'web', gateway: { httpRouteName: 'web' } }],
  steps: [{ replicas: 1, traffic: '20%' }],
};

const withStrategy = (strategy) => ({
  apiVersion: 'rollouts.kruise.io/v1beta1',
  kind: 'Rollout',
  metadata: { name: 'web', namespace: 'shop' },
  spec: { workloadRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, strategy },
});
const withCanary = (fields) => withStrategy({ canary: { ...CANARY, ...fields } });

/** The YAML blocks, and the YAML files that a shell block writes. */
function examplesIn(text) {
  return codeBlocks(text).flatMap(({ language, code, line }) => {
    if (['yaml', 'yml'].includes(language)) return { code, line };
    return [...code.matchAll(/\.yaml <<'?(\w+)'?\n(.*?)^\1$/gms)].map(([, , code]) => ({ code, line }));
  });
}

describe("the manual's YAML", () => {
  let folder;
  before(() => (folder = mkdtempSync(join(tmpdir(), 'sluice-docs-'))));
  after(() => rmSync(folder, { recursive: true }));

  function fileOf(text) {
    writeFileSync(join(folder, 'example.yaml'), text);
    return join(folder, 'example.yaml');
  }

  /** A valid Rollout goes with it, since lint refuses input that has none. Warnings count too. */
  async function lintText(text) {
    const filler = { ...withCanary({}), metadata: { name: 'filler', namespace: 'filler' } };
    const { findings } = await lint([fileOf(`${text}---\n${stringify(filler)}`)]);
    expect(findings.map(({ message }) => message)).to.deep.equal([]);
  }
  const lintObject = (object) => lintText(stringify(object));

  /** The chart mounts each Secret's key as a file. */
  function checkSources(sources) {
    const mounted = JSON.stringify(sources, (_, value) => (value.secretKeyRef ? { file: '/secret' } : value));
    const errors = [];
    loadSources({ sourcesFile: fileOf(mounted) }, (error) => errors.push(error));
    expect(errors).to.deep.equal([]);
  }

  function checkValues(values) {
    const read = (name) => parse(readFileSync(`charts/sluice/${name}`, 'utf8'));
    const merged = (base, over) =>
      over?.constructor === Object && base
        ? { ...base, ...Object.fromEntries(Object.keys(over).map((key) => [key, merged(base[key], over[key])])) }
        : over;
    z.fromJSONSchema(read('values.schema.json')).parse(merged(read('values.yaml'), values));
    if (values.presets) loadPresets(fileOf(stringify(values.presets)));
    if (values.sources) checkSources(values.sources);
  }

  const ofAnotherTool = (value) => expect(value).to.be.an('object');

  /** By a fragment's first line, how it is completed and checked. */
  const FRAGMENTS = {
    '# In spec.strategy': (strategy) => lintObject(withStrategy(strategy)),
    '# In spec.strategy.canary': (fields) => lintObject(withCanary(fields)),
    '# In steps': (steps) => lintObject(withCanary({ steps })),
    '# In analysis.checks': (checks) => lintObject(withCanary({ analysis: { checks } })),
    "# The chart's values": checkValues,
    '# In the sources file': checkSources,
    '# In kustomization.yaml': ofAnotherTool,
    '# In an Argo CD Application': ofAnotherTool,
    '# In the ConfigMap argocd-cm': ofAnotherTool,
  };

  function checkObjects(code) {
    for (const document of parseAllDocuments(code)) {
      const hint = `a fragment must begin with one of: ${Object.keys(FRAGMENTS).join(', ')}`;
      expect(document.toJS(), hint).to.include.keys('apiVersion', 'kind', 'metadata');
    }
    return lintText(code);
  }

  for (const [path, text] of pages())
    for (const { code, line } of examplesIn(text))
      it(`at ${path}:${line} is valid`, async () => {
        const check = FRAGMENTS[code.split('\n')[0]];
        await (check ? check(parse(code)) : checkObjects(code));
      });
});
