import { expect } from 'chai';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { fuzz, pathsIn, withValueAt } from '../../support/fuzz.js';
import { useBuiltCli } from '../built-cli.js';
import {
  analysis,
  argo,
  asText,
  canary,
  converted,
  deployment,
  FLAGGER,
  object,
  prometheus,
  routed,
  template,
} from './support.js';

const PLAIN = routed({ steps: [{ setWeight: 25 }, { pause: {} }] });
const renamed = (original, name) => ({ ...original, metadata: { ...original.metadata, name } });
const failureOf = (promise) =>
  promise.then(
    () => 'no error',
    ({ message }) => message,
  );

describe('convert: files', () => {
  it('gives the same for a List, CRLF, a byte-order mark and UTF-16', async () => {
    const text = PLAIN.map((each) => stringify(each)).join('---\n');
    const { yaml } = await converted(text);
    const list = stringify({ apiVersion: 'v1', kind: 'List', items: PLAIN }, { aliasDuplicateObjects: false });
    for (const variant of [
      list,
      `\uFEFF---\n${text}---\n`.replaceAll('\n', '\r\n'),
      Buffer.from(`\uFEFF${text}`, 'utf16le'),
    ])
      expect((await converted(variant)).yaml).to.equal(yaml);
  });

  it('passes other objects through, with their texts as texts', async () => {
    const data = {
      on: 'yes',
      octal: '0o14',
      time: '12:30',
      break: 'a\u2028kind: Evil\nb',
      next: 'a\u0085b',
      'key\u2029': '# no comment',
    };
    const other = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, data };
    const { objects, yaml } = await converted([...PLAIN, other]);
    expect(objects.at(-1)).to.eql(other);
    expect(yaml)
      .to.include('"0o14"')
      .and.not.match(/[\u2028\u2029\u0085]/);
  });

  it("keeps a user's text inside its comment", async () => {
    const text = 'a\n---\nkind: Evil\r\u2028kind: Evil\u0085\x1b';
    const steps = [
      { setWeight: 25, [text]: 1 },
      { analysis: { templates: [{ templateName: text }, { templateName: 'checks' }] } },
    ];
    const { objects, yaml } = await converted([
      ...routed({ steps }),
      template([prometheus('up', {}, { headers: [{ key: 'X-A', value: text }] })]),
    ]);
    expect(objects.map(({ kind }) => kind)).to.eql(['Deployment', 'Rollout', 'Service', 'Service', 'Ingress']);
    expect(yaml.split('\n').filter((line) => /Evil/.test(line) && !/^ *#/.test(line))).to.eql([]);
    expect(yaml.replaceAll('\n', '')).not.to.match(/[\p{Cc}\u2028]/u);
  });

  it('converts the others beside a broken document and a broken object, which it leaves as it is', async () => {
    const broken = renamed(argo({ canary: { steps: [{ setWeight: 'half' }], analysis: analysis() } }), 'broken');
    const checks = template([prometheus()]);
    const { findings, get, steps } = await converted(`${asText([broken, checks])}\n---\na: [\n---\n${asText(PLAIN)}`);
    expect(findings.map(({ line, message }) => `${line} ${message}`).join('\n')).to.match(
      /^\d .*document is left out\n1 Rollout\/broken is not converted.*steps\[0\].setWeight must be a number$/,
    );
    expect([get('Rollout', 'broken'), get('AnalysisTemplate', 'checks')]).to.eql(
      JSON.parse(JSON.stringify([broken, checks])),
    );
    expect(get('Deployment', 'broken')).to.equal(undefined);
    expect(steps).to.eql(['25% 25% approve']);
  });

  it('prints no Rollout that Sluice would refuse', async () => {
    const { said, strategy } = await converted([argo({ canary: { steps: Array(51).fill({ pause: {} }) } })]);
    expect(said).to.include('gives a Rollout that Sluice would refuse: spec.strategy.canary.steps');
    expect(strategy).to.equal(undefined);
  });

  it('keeps the changes and the comments of two Rollouts that share a route', async () => {
    const services = ['a', 'b'].flatMap((name) => [{ name }, { name: `${name}-next` }]);
    const trafficRouting = { traefik: { weightedTraefikServiceName: 'both' } };
    const rollouts = ['a', 'b'].map((name) =>
      renamed(argo({ canary: { stableService: name, canaryService: `${name}-next`, trafficRouting } }), name),
    );
    const { get, yaml } = await converted([
      ...rollouts,
      object('traefik.containo.us/v1alpha1', 'TraefikService', 'both', { weighted: { services } }),
    ]);
    expect(get('TraefikService', 'both').spec.weighted.services).to.eql([{ name: 'a' }, { name: 'b' }]);
    expect(yaml).to.match(/# Warning: TraefikService\/both apiVersion: .*\n(#.*\n)*apiVersion: traefik.io/);
  });

  it('refuses past its limits', async () => {
    const many = Array.from({ length: 1001 }, () => ({ apiVersion: FLAGGER, kind: 'Canary' }));
    expect(await failureOf(converted(many))).to.include('more than 1000 Rollouts and Canaries');
    const large = template([prometheus()], { padding: 'x'.repeat(1024 * 1024) });
    expect(
      await failureOf(converted([argo({ canary: { steps: Array(20).fill({ analysis: analysis() }) } }), large])),
    ).to.include('more than 16 MiB');
    const args = [{ name: 'a', value: 'x'.repeat(60_000) }];
    const { said } = await converted([
      argo({ canary: { analysis: analysis(args) } }),
      template([prometheus('{{args.a}}'.repeat(5000))]),
    ]);
    expect(said).to.include('longer than 65536 characters');
    const unknown = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`a${index}`, 1]));
    expect((await converted([argo({ canary: {} }, unknown)])).warnings).to.have.length(101);
  });

  it('takes any value in any field', async () => {
    const job = { name: 'job', provider: { job: { spec: { template: {} } } } };
    const webhooks = [{ name: 'a', url: 'http://a.shop/', metadata: { cmd: 'a' } }];
    const samples = [
      [
        ...routed({
          steps: [{ setWeight: 25 }, { analysis: analysis([{ name: 'a', value: 'b' }]) }, { pause: { duration: 1 } }],
          stableMetadata: { labels: { a: 'b' } },
        }),
        template([prometheus(), job]),
      ],
      [
        canary(
          { webhooks, metrics: [{ name: 'request-duration', threshold: 1 }] },
          { service: { portDiscovery: true } },
        ),
        deployment(),
      ],
    ];
    const places = samples.flatMap((sample) =>
      pathsIn(sample)
        .filter((path) => path.length > 2 && path[1] !== 'kind')
        .map((path) => [sample, path]),
    );
    const values = fc.constantFrom(
      undefined,
      null,
      '',
      'a b',
      '{{',
      -1,
      0,
      1e12,
      0.5,
      true,
      [],
      [null],
      [[]],
      {},
      { a: {} },
    );
    await fuzz(100, [fc.constantFrom(...places), values], ([sample, path], value) =>
      converted(withValueAt(sample, path, value)),
    );
  });
});

describe('sluice convert', () => {
  const { sluice } = useBuiltCli();

  it('exits with 0 if nothing is lost, with 2 beside the rest if something is, and with 1 if it has nothing to do', () => {
    const clean = sluice(['convert', '-f', '-'], asText(PLAIN));
    expect([clean.status, clean.stderr]).to.eql([0, '']);
    const lossy = sluice(['convert', '-f', '-'], asText(routed({ steps: [{ setWeight: 25 }, { 'a\x1b': {} }] })));
    expect(lossy.status).to.equal(2);
    expect(lossy.stderr)
      .to.match(/^stdin:1: warning: Rollout\/web spec.strategy.canary.steps\[1\].*cannot be converted.*\n$/)
      .and.not.include('\x1b');
    expect(lossy.stdout).to.include('rollouts.kruise.io/v1beta1');
    const empty = sluice(['convert', '-f', '-'], asText([deployment()]));
    expect([empty.status, empty.stdout]).to.eql([1, '']);
  });
});
