import { findToolSet, findTools, type ToolSet, type Tools, ToolsUnavailable } from '../../src/sandbox/tools.js';

const INSTALL_TIMEOUT_MS = 15 * 60_000;

interface HookContext {
  timeout(): number;
  timeout(ms: number): unknown;
  skip(): never;
}

/** For `before` hooks. Without the sandbox's programs it skips the suite, or fails it if CI=true. */
export function requireTools(context: HookContext): Promise<Tools> {
  return orSkip(context, findTools);
}

/** The same, for other programs. */
export function requireToolSet<Program extends string>(context: HookContext, toolSet: ToolSet<Program>) {
  return orSkip(context, (progress) => findToolSet(toolSet, progress));
}

async function orSkip<T>(context: HookContext, find: (progress: (line: string) => void) => Promise<T>): Promise<T> {
  const timeout = context.timeout();
  context.timeout(INSTALL_TIMEOUT_MS);
  try {
    return await find((line) => console.error(line));
  } catch (error) {
    if (!(error instanceof ToolsUnavailable) || process.env.CI === 'true') throw error;
    console.error(`\n*** SKIPPED: these tests need programs that are missing. ***\n${error.message}\n`);
    return context.skip();
  } finally {
    // This restarts the hook's clock, so an install does not use up its time.
    context.timeout(timeout);
  }
}
