import { build } from 'esbuild';

// Replaces the compiled entry, so that the controller loads one file: hundreds cost it memory and half a second.
await build({
  entryPoints: ['src/controller/main.ts'],
  outfile: 'dist/controller/main.js',
  bundle: true,
  // Names stay, for stack traces. `keepNames` would cost a call for every closure made.
  minifyWhitespace: true,
  minifySyntax: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  // Some dependencies are CommonJS, and require Node's own modules.
  banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
});
