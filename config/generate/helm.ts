import type { ToolSet } from '../../src/sandbox/tools.js';

export const HELM: ToolSet<'helm'> = { programs: ['helm'], packages: ['kubernetes-helm=4.2.0'] };
