import { Settings } from 'luxon';
import { messageOf } from '../core/objects/api-error.js';
import { Controller } from './controller.js';
import { loadSources } from './external/sources/sources.js';
import type { ControllerOptions } from './options.js';
import { loadPresets } from './presets-file.js';
import { createLogger } from './telemetry/logger.js';

export type Flags = Omit<ControllerOptions, 'presets' | 'sources'> & {
  logLevel: string;
  presetsFile?: string;
  sourcesFile?: string;
};

/** Runs until `interrupted` aborts. Resolves to whether the controller could start. */
export async function runController(flags: Flags, interrupted: AbortSignal): Promise<boolean> {
  // Finding the system's own would load megabytes of ICU's tables.
  Object.assign(Settings, { defaultLocale: 'en-US', defaultZone: 'utc' });
  const log = createLogger(flags.logLevel);
  try {
    const sources = loadSources(flags, (error) => log.error('The sources file has an error', { error }));
    await new Controller({ ...flags, presets: loadPresets(flags.presetsFile), sources }, log).run(interrupted);
    return true;
  } catch (error) {
    log.error('Could not start', { error: messageOf(error) });
    return false;
  }
}
