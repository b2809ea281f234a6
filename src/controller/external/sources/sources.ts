import type { Sources } from '../../../core/analysis/source.js';
import { messageOf } from '../../../core/objects/api-error.js';
import { queryPrometheus, type PrometheusOptions } from '../prometheus.js';
import type { SourceClient } from './source-type.js';
import { DEFAULT_SOURCE, readSourcesFile, type Entry } from './sources-file.js';
import { PROMETHEUS_PACE, promqlClient } from './types/prometheus.js';

export interface ConfiguredSources extends Sources {
  find(name: string | undefined, namespace: string): SourceClient | string;
}

/** The source of the flags, and those of the file. Never throws: what is wrong goes to `onError`, and into clauses. */
export function loadSources(
  options: PrometheusOptions & { sourcesFile?: string },
  onError: (error: string) => void,
): ConfiguredSources {
  const { sourcesFile, prometheusUrl, prometheusMinDelaySeconds: delaySeconds } = options;
  let entries = new Map<string, Entry>();
  let fileError: string | undefined;
  try {
    if (sourcesFile !== undefined) entries = readSourcesFile(sourcesFile);
  } catch (error) {
    onError(`${sourcesFile ?? ''}: ${messageOf(error)}`);
    fileError = `the controller's --sources-file is broken: ${messageOf(error)}`;
  }
  for (const [name, { client }] of entries) if (typeof client === 'string') onError(`source ${name}: ${client}`);
  if (prometheusUrl) {
    if (entries.has(DEFAULT_SOURCE)) onError(`source ${DEFAULT_SOURCE}: is ignored, because --prometheus-url is given`);
    const client = promqlClient({ ...PROMETHEUS_PACE, delaySeconds }, queryPrometheus.bind(undefined, options));
    entries.set(DEFAULT_SOURCE, { client });
  }

  return {
    names: fileError ? undefined : [...entries.keys()],
    find(name = DEFAULT_SOURCE, namespace) {
      const admits = (entry: Entry): boolean => entry.namespaces?.includes(namespace) ?? true;
      const entry = entries.get(name);
      if (entry && admits(entry))
        return typeof entry.client === 'string'
          ? `the controller's source ${name} is broken: ${entry.client}`
          : entry.client;
      if (fileError) return fileError;
      if (name === DEFAULT_SOURCE && !entry) return 'the controller has no --prometheus-url';
      // One clause for both, so that a Rollout cannot be used to learn which sources other namespaces have.
      const usable = [...entries]
        .filter(([, each]) => admits(each) && typeof each.client !== 'string')
        .map(([each]) => each);
      const others = usable.length > 0 ? `; it may use ${usable.join(', ')}` : '';
      return `the controller has no source ${JSON.stringify(name)} for the namespace ${namespace}${others}`;
    },
  };
}
