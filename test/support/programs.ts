import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** For a program that conda-forge does not have, and that must be on PATH. With CI=true, its absence is a failure. */
export function hasProgram(program, debianPackage = program) {
  if (process.env.PATH.split(delimiter).some((directory) => existsSync(join(directory, program)))) return true;
  if (process.env.CI === 'true') throw new Error(`${program} is not on PATH`);
  console.error(`\n*** SKIPPED: some tests need ${program} on PATH. Debian has it in ${debianPackage}. ***\n`);
  return false;
}
