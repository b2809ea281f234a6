import { accessSync, constants, statSync } from 'node:fs';
import { mkdir, mkdtemp, rename } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { messageOf } from '../core/objects/api-error.js';
import { Supervisor } from './processes.js';

const INSTALLERS = ['micromamba', 'mamba', 'conda'];

/** Programs, and the conda-forge packages that bring them. */
export interface ToolSet<Program extends string> {
  programs: readonly Program[];
  packages: string[];
  /** Skips PATH, for programs that must have exactly the packaged version. */
  ignorePath?: boolean;
}

/** The releases on conda-forge at either end of what Sluice is tested on. */
export const KUBERNETES_VERSIONS = { oldest: '1.29.4', newest: '1.34.3' };

const CLUSTER_PROGRAMS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'traefik', 'kubectl'] as const;

export const PROMETHEUS: ToolSet<'prometheus'> = { programs: ['prometheus'], packages: ['prometheus=2.34.0'] };

/** The absolute path of each program. */
export type Tools = Record<(typeof CLUSTER_PROGRAMS)[number], string>;

type Progress = (line: string) => void;

export class ToolsUnavailable extends Error {}

/** The version that SLUICE_KUBERNETES asks for: `oldest`, `newest` or a number. */
export function requestedKubernetes(): string | undefined {
  const { SLUICE_KUBERNETES: name = '' } = process.env;
  if (name === 'oldest' || name === 'newest') return KUBERNETES_VERSIONS[name];
  if (/^\d+\.\d+\.\d+$/.test(name)) return name;
  if (name)
    throw new Error(`SLUICE_KUBERNETES must be oldest, newest or a version such as ${KUBERNETES_VERSIONS.newest}`);
  return undefined;
}

export async function findTools(progress: Progress): Promise<Tools> {
  const requested = requestedKubernetes();
  if (requested && process.env.SLUICE_TOOLS) throw new Error('set either SLUICE_KUBERNETES or SLUICE_TOOLS, not both');
  const version = requested ?? KUBERNETES_VERSIONS.newest;
  const packages = [`kubernetes-server=${version}`, `kubernetes-client=${version}`, 'etcd=3.4.16', 'traefik=3.7.1'];
  const tools = await findToolSet(
    { programs: CLUSTER_PROGRAMS, packages, ignorePath: requested !== undefined },
    progress,
  );
  // The kubectl on PATH may be of another version, or a cloud SDK's wrapper.
  return { ...tools, kubectl: locate('kubectl', [dirname(tools['kube-apiserver'])]) ?? tools.kubectl };
}

/** Looks in SLUICE_TOOLS, on PATH and in the cache, in that order, and fills the cache if a program is missing. */
export async function findToolSet<Program extends string>(
  { programs, packages, ignorePath }: ToolSet<Program>,
  progress: Progress,
): Promise<Record<Program, string>> {
  const { SLUICE_TOOLS, PATH = '', XDG_CACHE_HOME } = process.env;
  const path = PATH.split(delimiter).filter((directory) => directory !== '');
  const cache = XDG_CACHE_HOME ? resolve(XDG_CACHE_HOME) : join(homedir(), '.cache');
  const prefix = join(cache, 'sluice', packages.join('_').replaceAll('=', '-'));
  const directories = [
    ...(SLUICE_TOOLS ? [SLUICE_TOOLS, join(SLUICE_TOOLS, 'bin')] : []),
    ...(ignorePath ? [] : path),
    join(prefix, 'bin'),
  ];
  const missing = (): string[] => programs.filter((program) => locate(program, directories) === undefined);

  if (missing().length > 0) {
    try {
      await install(packages, prefix, path, progress);
    } catch (error) {
      throw unavailable(missing(), messageOf(error));
    }
    if (missing().length > 0) throw unavailable(missing(), `${prefix} is incomplete; remove it`);
  }
  const located = programs.map((program) => [program, locate(program, directories)]);
  return Object.fromEntries(located) as Record<Program, string>;
}

function locate(program: string, directories: string[]): string | undefined {
  return directories.map((directory) => resolve(directory, program)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Installs beside the prefix and renames, so that the prefix is either whole or absent. */
async function install(packages: string[], prefix: string, path: string[], progress: Progress): Promise<void> {
  const installer = INSTALLERS.map((name) => locate(name, path)).find((found) => found !== undefined);
  if (installer === undefined) throw new Error(`none of ${INSTALLERS.join(', ')} is on PATH`);
  progress(`Installing ${packages.join(', ')} from conda-forge into ${dirname(prefix)}`);
  await mkdir(dirname(prefix), { recursive: true });
  const supervisor = new Supervisor(await mkdtemp(join(dirname(prefix), 'installing-')));
  try {
    const staged = supervisor.path('prefix');
    const args = ['create', '--yes', '--prefix', staged, '--override-channels', '--channel', 'conda-forge'];
    // Each install has its own package cache, so that an interrupted or concurrent one cannot damage it.
    const env = { ...process.env, CONDA_PKGS_DIRS: supervisor.path('packages') };
    const run = supervisor.spawn('installer', installer, [...args, ...packages], { env });
    run.onLine((line) => {
      if (line.trim() !== '') progress(line);
    });
    if ((await run.exited).code !== 0) throw run.failure(`${installer} failed`);
    await rename(staged, prefix).catch((error: unknown) => {
      const installedMeanwhile = ['ENOTEMPTY', 'EEXIST'].includes((error as NodeJS.ErrnoException).code ?? '');
      if (!installedMeanwhile) throw error;
    });
  } finally {
    await supervisor.stop();
  }
}

function unavailable(missing: string[], reason: string): ToolsUnavailable {
  return new ToolsUnavailable(
    `The sandbox needs ${missing.join(', ')}. Put a working micromamba on PATH to have them ` +
      `installed, or set SLUICE_TOOLS to a directory that holds them.\nCould not install: ${reason}`,
  );
}
