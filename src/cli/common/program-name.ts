import { basename } from 'node:path';

/** What the user typed to get here. */
export const PROGRAM_NAME = basename(process.argv[1] ?? '') === 'kubectl-sluice' ? 'kubectl sluice' : 'sluice';
