// What each folder may import besides itself. Anything else is an error, so imports point one way.
const CORE = {
  objects: [],
  api: ['objects'],
  effects: ['objects', 'api'],
  grace: ['objects', 'api', 'effects'],
  undo: ['objects', 'api'],
  workloads: ['objects', 'api', 'effects', 'grace', 'undo'],
  traffic: ['objects', 'api', 'effects', 'grace', 'undo'],
  analysis: ['objects', 'api'],
  policy: ['objects', 'api', 'analysis'],
  release: ['objects', 'api', 'effects', 'grace', 'workloads', 'traffic', 'analysis', 'policy'],
  'traffic-routing': ['objects', 'api', 'effects', 'grace', 'traffic', 'release'],
  reconcile: [
    'objects',
    'api',
    'effects',
    'undo',
    'grace',
    'workloads',
    'traffic',
    'analysis',
    'policy',
    'release',
    'traffic-routing',
  ],
};

const TOP = {
  kube: ['core/objects'],
  controller: ['core', 'kube'],
  simulator: ['core'],
  sandbox: ['core/objects', 'kube'],
  cli: ['core', 'kube', 'controller', 'simulator', 'sandbox'],
};

const MAY_IMPORT = {
  ...Object.fromEntries(
    Object.entries(CORE).map(([folder, below]) => [`core/${folder}`, below.map((each) => `core/${each}`)]),
  ),
  ...TOP,
};

const under = (folders) => `^src/(${folders.join('|')})/`;

module.exports = {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, below]) => ({
      name: `${folder}-imports-only-downwards`,
      severity: 'error',
      from: { path: under([folder]) },
      to: { path: '^(src|test|config)/', pathNot: under([folder, ...below]) },
    })),
    {
      name: 'every-file-is-in-a-known-folder',
      severity: 'error',
      from: { path: '^src/', pathNot: under(Object.keys(MAY_IMPORT)) },
      to: {},
    },
    {
      name: 'release-knows-no-workload-kind-or-provider',
      severity: 'error',
      from: { path: under(['core/release']) },
      to: {
        path: under(['core/workloads', 'core/traffic/providers']),
        pathNot: '/workloads/(workload|workload-style|registry|hold|hold-record|marks|template|termination)\\.ts$',
      },
    },
    {
      name: 'only-the-transition-table-makes-a-new-state',
      severity: 'error',
      from: { pathNot: '/machine/(transitions|transition-effects)\\.ts$' },
      to: { path: '/machine/next-' },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
    {
      name: 'core-and-simulator-do-no-io',
      severity: 'error',
      from: { path: under(['core', 'simulator']) },
      to: {
        pathNot: [
          '^src/',
          '^(node:)?crypto$',
          '(^|/)node_modules/(@types/)?(luxon|zod|fast-json-patch)/',
          '@kubernetes/client-node/dist/util.js$',
        ],
        dependencyTypesNot: ['type-only'],
      },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
