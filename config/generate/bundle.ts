import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { thirdPartyNotices } from './notices.js';
import { ROOT } from './root.js';

const CHUNK = 'chunk-';
const LUA_WORKER = 'controller/external/lua';
/** These need the sandbox. The code of each is in the folder of its name under src/cli. */
const COMMANDS_NOT_IN_IMAGE = ['demo'];

/** Each is imported by the first query that needs it. */
const LAZY_PACKAGES = ['@aws-sdk/credential-provider-node', 'aws4', 'csv-parse', 'google-auth-library'];

const OPTIONS = {
  absWorkingDir: ROOT,
  bundle: true,
  metafile: true,
  // Names stay, for stack traces. `keepNames` would cost a call for every closure made.
  minifyWhitespace: true,
  minifySyntax: true,
  // node-fetch uses it only where Node has no URL class, and its Unicode tables take 2 MiB.
  alias: { 'whatwg-url': 'node:url' },
  platform: 'node',
  format: 'esm',
  target: 'node20',
  // Some dependencies are CommonJS. They require Node's own modules, and one looks for a file beside itself.
  banner: {
    js: [
      "import * as nodeModule from 'node:module';",
      "import * as nodeUrl from 'node:url';",
      'const require = nodeModule.createRequire(import.meta.url), __filename = nodeUrl.fileURLToPath(import.meta.url);',
    ].join(' '),
  },
} satisfies BuildOptions;

/** Replaces the compiled entry, so that the controller loads a few files: hundreds cost it memory and half a second. */
export async function bundleController(): Promise<void> {
  const outdir = join(ROOT, 'dist/controller');
  for (const name of readdirSync(outdir)) if (name.startsWith(CHUNK)) rmSync(join(outdir, name));
  await build({
    ...OPTIONS,
    entryPoints: ['src/controller/main.ts'],
    outdir,
    chunkNames: `${CHUNK}[hash]`,
    // Code in a loaded file costs memory even if it never runs.
    splitting: true,
    external: LAZY_PACKAGES,
  });
}

/** A command imports its code when it runs. For those left out, that import gets a module that only throws. */
const withoutLocalCommands: Plugin = {
  name: 'not-in-image',
  setup(plugin) {
    plugin.onResolve({ filter: /^\./ }, ({ kind, resolveDir }) => {
      const command = COMMANDS_NOT_IN_IMAGE.find((name) => resolveDir === join(ROOT, 'src/cli', name));
      return command && kind === 'dynamic-import' ? { namespace: 'not-in-image', path: command } : undefined;
    });
    plugin.onLoad({ filter: /./, namespace: 'not-in-image' }, ({ path }) => ({
      contents: `throw new Error('"sluice ${path}" is not in the controller\\'s image; run it from the npm package');`,
    }));
  },
};

/** Writes all that the image has under /app, and resolves to the source files that have code in it. */
export async function bundleImage(directory: string): Promise<string[]> {
  const dist = join(directory, 'dist');
  const bundles = await Promise.all([
    // In pieces, so that the controller does not load the other commands.
    build({
      ...OPTIONS,
      entryPoints: ['src/cli/main.ts'],
      outdir: join(dist, 'cli'),
      splitting: true,
      plugins: [withoutLocalCommands],
    }),
    build({ ...OPTIONS, entryPoints: [`src/${LUA_WORKER}/worker.ts`], outdir: join(dist, LUA_WORKER) }),
  ]);
  const sources = bundles
    .flatMap(({ metafile }) => Object.values(metafile.outputs))
    .flatMap(({ inputs }) => Object.keys(inputs));

  const { name, version, license, type, imports } = JSON.parse(
    readFileSync(join(ROOT, 'package.json'), 'utf8'),
  ) as Record<string, unknown>;
  writeFileSync(join(directory, 'package.json'), JSON.stringify({ name, version, license, type, imports }));
  copyFileSync(join(ROOT, 'node_modules/wasmoon-lua5.1/dist/liblua5.1.wasm'), join(dist, LUA_WORKER, 'liblua5.1.wasm'));
  copyFileSync(join(ROOT, 'LICENSE'), join(directory, 'LICENSE'));
  writeFileSync(join(directory, 'THIRD-PARTY-NOTICES'), thirdPartyNotices(sources));
  return sources;
}
