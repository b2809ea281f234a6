import { fault, type Wait } from '../effects/outcome.js';
import { resourceType, type KubeObject } from '../objects/object.js';
import { unreadable } from './route-refs.js';

export interface ScriptCall {
  source: string;
  /** The script's global `obj`. */
  input: object;
}

export type ScriptResult = { value: unknown } | { error: string };

/** The ConfigMap of users' Lua scripts, in the controller's namespace. */
export const SCRIPTS_CONFIG_MAP = 'kruise-rollout-configuration';

/** The ConfigMap's data. */
export type ScriptSources = Record<string, string>;

export const CONFIG_MAPS = resourceType<KubeObject & { data?: ScriptSources }>('v1', 'ConfigMap', 'configmaps');

/** An error if the ConfigMap cannot be read. Whether it has a script is then unknown, which is not the same as no. */
export type Scripts = ScriptSources | Error;

export function scriptsUnreadable(error: Error, resource: string): Wait {
  return unreadable(resource, `ConfigMap ${SCRIPTS_CONFIG_MAP}, which may have a script for ${resource}`, error);
}

export function scriptSource(scripts: Scripts, key: string, resource: string): string | Wait {
  if (scripts instanceof Error) return scriptsUnreadable(scripts, resource);
  const message = `${resource} needs the script ${key} in ConfigMap ${SCRIPTS_CONFIG_MAP}`;
  return scripts[key] ?? fault('ScriptMissing', resource, message);
}
