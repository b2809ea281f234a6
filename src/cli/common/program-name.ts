import { basename } from 'node:path';

/** The command as the user typed it, for help texts and suggested commands. */
export const PROGRAM_NAME = basename(process.argv[1] ?? '') === 'kubectl-sluice' ? 'kubectl sluice' : 'sluice';
