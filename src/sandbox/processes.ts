import { type ChildProcessByStdio, spawn, type SpawnOptions } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';

const TAIL_LINES = 20;

/**
 * Cleans up after this process, even after a SIGKILL. Each line of its input lists the live process groups. When the
 * input closes, it kills the last ones listed and removes the directory. As a shell script, it needs no build or loader.
 */
const WATCHDOG = `
trap '' INT TERM HUP
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
rm -rf "$1" || { sleep 1; rm -rf "$1"; }
`;

interface ExitStatus {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export type Surroundings = Pick<SpawnOptions, 'cwd' | 'env'>;

export class SandboxProcess {
  /** Resolves after the last line of output, and never rejects. */
  readonly exited: Promise<ExitStatus>;
  readonly #listeners: ((line: string) => void)[] = [];
  readonly #tail: string[] = [];
  #running = true;

  constructor(
    readonly name: string,
    readonly child: ChildProcessByStdio<null, Readable, Readable>,
  ) {
    const emit = (line: string): void => {
      if (this.#tail.push(line) > TAIL_LINES) this.#tail.shift();
      for (const listener of this.#listeners) listener(line);
    };
    for (const input of [child.stdout, child.stderr]) createInterface({ input }).on('line', emit);
    child.on('error', (error) => {
      emit(error.message);
    });
    child.on('exit', () => {
      // Kill the program's children too, or they would outlive it and hold its output open.
      this.#signalGroup('SIGKILL');
      this.#running = false;
    });
    this.exited = new Promise((resolve) => {
      child.on('close', (code, signal) => {
        resolve({ code, signal });
      });
    });
  }

  /** Calls back with each line of stdout and stderr from now on. */
  onLine(callback: (line: string) => void): void {
    this.#listeners.push(callback);
  }

  /** Signals the program and whatever it started, and resolves when it has exited. */
  async kill(signal: NodeJS.Signals): Promise<void> {
    if (this.#running) this.#signalGroup(signal);
    await this.exited;
  }

  /** Makes an error whose message ends with the last lines of the program's output. */
  failure(what: string): Error {
    return new Error(`${this.name} ${what}. The end of its log:\n${this.#tail.join('\n')}`);
  }

  #signalGroup(signal: NodeJS.Signals): void {
    try {
      if (this.child.pid !== undefined) process.kill(-this.child.pid, signal);
    } catch {
      // The group is empty already.
    }
  }
}

/** Owns a directory and the processes started through it. Neither outlives this process. */
export class Supervisor {
  readonly live = new Set<SandboxProcess>();
  readonly #watchdog: ChildProcessByStdio<Writable, null, null>;
  readonly #watchdogExited: Promise<unknown>;
  #stopped = false;

  constructor(readonly directory: string) {
    // Detached, so that a signal to our process group does not take the watchdog with us.
    this.#watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'sluice-watchdog', directory], {
      stdio: ['pipe', 'ignore', 'ignore'],
      env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
      detached: true,
    });
    this.#watchdogExited = new Promise((resolve) => this.#watchdog.on('close', resolve));
  }

  /** The program has our environment unless given another. */
  spawn(name: string, command: string, args: string[], options: Surroundings = {}): SandboxProcess {
    if (this.#stopped) throw new Error(`cannot start ${name}: the sandbox is stopped`);
    const child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'], detached: true });
    const supervised = new SandboxProcess(name, child);
    this.live.add(supervised);
    this.#tellWatchdog();
    supervised.onLine(this.log.bind(this, name));
    void supervised.exited.then(() => {
      this.live.delete(supervised);
      this.#tellWatchdog();
    });
    return supervised;
  }

  path(name: string): string {
    return join(this.directory, name);
  }

  /** Writes a file that only this user can read, and returns its path. */
  write(name: string, contents: string): string {
    writeFileSync(this.path(name), contents, { mode: 0o600 });
    return this.path(name);
  }

  log(name: string, line: string): void {
    if (!this.#stopped) appendFileSync(this.path(`${name}.log`), `${line}\n`);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all([...this.live].map((supervised) => supervised.kill('SIGKILL')));
    this.#watchdog.stdin.end();
    await this.#watchdogExited;
  }

  #tellWatchdog(): void {
    this.#watchdog.stdin.write(`${[...this.live].map(({ child }) => child.pid).join(' ')}\n`);
  }
}
