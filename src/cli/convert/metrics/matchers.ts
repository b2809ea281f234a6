export interface Matcher {
  /** What the label names, as far as its own name tells. */
  kind: (typeof KINDS)[number][0] | 'other';
  label: string;
  /** Set only in PromQL. */
  operator?: string;
  value: string;
}

export interface Rewritten {
  value: string;
  operator?: string;
  /** One more matcher, in PromQL. */
  beside?: string;
}

const KINDS = [
  ['workload', /(?:workload|deployment|daemonset)(?:name)?$/],
  ['pod', /(?:pod|replicaset)(?:name)?$/],
  ['app', /^(?:label|destination|kube)?app(?:name|kubernetesioname)?$/],
  ['service', /(?:service|svc)(?:name)?$|host$|authority$/],
  ['shared', /(?:namespace|ingress|container)(?:name)?$/],
] as const;

/** Exporters spell one label as `app.kubernetes.io/name`, `app_kubernetes_io_name` and more. */
export function plainLabel(label: string): string {
  return label.toLowerCase().replace(/[^a-z0-9]/g, '');
}

/** Rewrites each comparison of a label with a value, and the text between them. */
export function rewriteMatchers(
  query: string,
  pattern: RegExp | undefined,
  rewrite: (matcher: Matcher) => Rewritten,
  between: (text: string) => string = (text) => text,
): string {
  let [result, end] = ['', 0];
  for (const { 0: whole, index, groups = {}, indices } of pattern ? query.matchAll(pattern) : []) {
    const { label = '', operator, value = '' } = groups;
    const kind = KINDS.find(([, name]) => name.test(plainLabel(label)))?.[0] ?? 'other';
    const rewritten = rewrite({ kind, label, operator, value });
    const [from = 0, to = 0] = indices?.groups?.value ?? [];
    const head = query.slice(index, from);
    result += between(query.slice(end, index));
    end = index + whole.length;
    result += operator && rewritten.operator ? head.replace(operator, rewritten.operator) : head;
    result += rewritten.value + query.slice(to, end) + (rewritten.beside ? `, ${rewritten.beside}` : '');
  }
  return result + between(query.slice(end));
}

/** What follows `name` in a pattern for its pods. Undefined for other pods, such as those of `name-worker`. */
export function afterPodPrefix(value: string, name: string): string | undefined {
  const rest = value.replace(/^\^/, '').slice(name.length);
  return value.replace(/^\^/, '').startsWith(name) && /^-?[[(.*%\\]/.test(rest) ? rest : undefined;
}

/** Whether a value is a pattern in which `name` occurs, and not simply the name of something else. */
export function isPatternWith(value: string, name: string): boolean {
  return value.includes(name) && /[^\w.-]/.test(value);
}
