import type { KubeObject, ResourceType } from '../objects/object.js';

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

export const CONFIG_MAPS: ResourceType<KubeObject & { data?: ScriptSources }> = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
};
