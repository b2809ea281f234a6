import type { Command } from 'commander';

export function addCrdCommand(program: Command): void {
  program
    .command('crd')
    .description('print the CRDs')
    .action(async () => {
      const { allCrds } = await import('../core/api/crd.js');
      const { toYaml } = await import('./common/yaml.js');
      const documents = allCrds().map(toYaml).join('---\n');
      process.stdout.write(`# Generated from src/core/api by "npm run generate".\n${documents}`);
    });
}
