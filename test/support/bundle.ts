import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { build, transform } from 'esbuild';

/** Lets a file in a bundle find its neighbours from where its source is. */
const sourceUrls = {
  name: 'source-urls',
  setup(plugin) {
    plugin.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const source = readFileSync(path, 'utf8');
      if (!source.includes('import.meta.url')) return undefined;
      const define = { 'import.meta.url': JSON.stringify(pathToFileURL(path)) };
      return { contents: (await transform(source, { loader: 'ts', define })).code };
    });
  },
};

/**
 * Bundles test files for mocha, and calls `use` with the bundle's path and directory. A bundle loads seconds sooner
 * than the same files under tsx, and runs twice as fast, because tsx adds a call wherever a function is made.
 */
export async function withBundle(files, use) {
  // Inside the project, where its packages can be found.
  mkdirSync('.bundles', { recursive: true });
  const directory = mkdtempSync('.bundles/run-');
  const outfile = `${directory}/tests.mjs`;
  try {
    await build({
      stdin: { contents: files.map((file) => `import './${file}';`).join(''), resolveDir: '.' },
      outfile,
      bundle: true,
      packages: 'external',
      format: 'esm',
      platform: 'node',
      plugins: [sourceUrls],
    });
    return await use(outfile, directory);
  } finally {
    rmSync(directory, { recursive: true });
  }
}
