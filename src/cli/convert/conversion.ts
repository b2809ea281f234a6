import { copy } from '../../core/objects/json.js';
import { resourceId, type Kind } from '../../core/objects/object.js';
import type { Manifest } from '../common/manifests/manifests.js';
import { MAX_FINDINGS, type Finding } from '../lint/findings.js';
import { attempt, Field, Unconvertible } from './field.js';
import type { Input } from './input.js';
import { removeLiveFields, textAt, type Json } from './objects.js';
import { upgrade } from './old-versions.js';
import { Values } from './values.js';

interface Remark {
  field: Field;
  severity: Finding['severity'];
  text: string;
}

export interface Comment {
  /** The part of the output above which it stands. */
  place: object | undefined;
  text: string;
}

/** Reads the fields that every object has. Its labels and annotations are for the caller. */
function opened(manifest: Manifest): Field {
  const root = new Field(manifest, manifest.value);
  for (const key of ['apiVersion', 'kind', 'metadata', 'status']) root.get(key).take();
  return root;
}

/** What the conversion of one Rollout or Canary has made. None of it counts unless the whole succeeds. */
export class Conversion {
  readonly root: Field;
  readonly name: string;
  readonly namespace: string | undefined;
  readonly added: object[] = [];
  readonly edited = new Map<Manifest, Json>();
  /** Templates, and other objects that the output has no more use for. */
  readonly replaced = new Set<Manifest>();
  readonly values = new Values();
  /** Names that mean nothing after the hand-over, and what to use instead. Other objects are searched for them. */
  readonly obsolete = new Map<string, string>();
  private readonly roots: Field[];
  private readonly remarks: Remark[] = [];
  private readonly asides: Comment[] = [];

  constructor(
    readonly input: Input,
    manifest: Manifest,
  ) {
    this.root = opened(manifest);
    this.roots = [this.root];
    this.name = this.root.get('metadata', 'name').requiredText();
    this.namespace = this.root.get('metadata', 'namespace').text();
  }

  /** For what is lost, or changes meaning. */
  warn(field: Field, text: string): void {
    this.remarks.push({ field, severity: 'warning', text });
  }

  /** For what the user should know, though nothing is lost. */
  note(field: Field, text: string): void {
    this.remarks.push({ field, severity: 'note', text });
  }

  /** A comment that only points to a warning elsewhere. */
  comment(place: object, text: string): void {
    this.asides.push({ place, text });
  }

  /** Converts one part. If that fails, what was said of its details is dropped. */
  attempt<T>(convert: () => T): T | Unconvertible {
    const [remarks, roots] = [this.remarks.length, this.roots.length];
    const result = attempt(convert);
    if (result instanceof Unconvertible) [this.remarks.length, this.roots.length] = [remarks, roots];
    return result;
  }

  /** Warns of each of these keys that is set to more than false, with the reason why it has no equivalent. */
  leaveOut(parent: Field, reasons: Record<string, string>): void {
    for (const [key, reason] of Object.entries(reasons)) {
      const field = parent.get(key);
      if ((field.take() ?? false) !== false) this.warn(field, `is left out: ${reason}`);
    }
  }

  /** Of several with one name, prefers the one in the same file, and then the one in the same namespace. */
  find(type: Kind, name: string, namespace = this.namespace): Manifest | undefined {
    const all = this.input.list(type, namespace, name);
    const near = all.filter(({ file }) => file === this.root.manifest.file);
    const found = near.length > 0 ? near : all;
    const namespaces = found.map(({ value }) => textAt(value, 'metadata.namespace'));
    if (namespaces.includes(namespace)) return found[namespaces.lastIndexOf(namespace)];
    return new Set(namespaces).size === 1 ? found.at(-1) : undefined;
  }

  /** Opens a template, whose unread fields are reported like those of the object that names it. */
  read(manifest: Manifest): Field {
    this.input.spend(JSON.stringify(manifest.value).length);
    this.replaced.add(manifest);
    const root = opened(manifest);
    this.roots.push(root);
    return root;
  }

  /** The copy of an object that is printed in its place. */
  edit(manifest: Manifest): Json {
    const known = this.edited.get(manifest);
    if (known) return known;
    this.input.spend(JSON.stringify(manifest.value).length);
    const object = copy(this.input.edited.get(manifest) ?? manifest.value);
    this.edited.set(manifest, object);
    removeLiveFields(object);
    const change = upgrade(object);
    const root = new Field(manifest, manifest.value);
    root.becomes(object);
    if (change) this.warn(root.get('apiVersion'), change);
    return object;
  }

  /** As `edit`, for the object that a field names. If it is not in the files, tells the user what is left to do. */
  editNamed(type: Kind, field: Field, todo: string): Json | undefined {
    const name = field.requiredText();
    const manifest = this.find(type, name);
    if (!manifest) this.warn(field, `${resourceId(type, name)} is in none of the files. ${todo}`);
    return manifest && this.edit(manifest);
  }

  /** Adds an object in the same namespace. One of that name in the files gives it its metadata, and is replaced. */
  put({ apiVersion, kind }: Kind, name: string, spec: object): Json {
    const existing = this.find({ apiVersion, kind }, name);
    if (existing) return Object.assign(this.edit(existing), { apiVersion, spec });
    const object = { apiVersion, kind, metadata: { name, namespace: this.namespace }, spec };
    this.added.push(object);
    return object;
  }

  /** Call it once all is converted. */
  report(): { findings: Finding[]; comments: Comment[] } {
    let unread = 0;
    for (const root of this.roots) {
      for (const field of root.unread()) {
        if (++unread > MAX_FINDINGS) break;
        this.warn(field, 'is left out: the converter does not know this field here');
      }
    }
    if (unread > MAX_FINDINGS)
      this.warn(this.root, `has more than ${MAX_FINDINGS} such fields; the rest are not listed`);
    const findings = new Map<string, Finding>();
    const comments = [...this.asides];
    for (const { field, severity, text } of this.remarks) {
      const { file, value, lineOf } = field.manifest;
      const object = resourceId({ kind: String(value.kind) }, textAt(value, 'metadata.name') ?? '');
      const message = `${[object, field.title].filter(Boolean).join(' ')}: ${text}`;
      if (findings.has(message)) continue;
      findings.set(message, { file, line: lineOf(field.path), severity, message });
      comments.push({ place: field.place, text: `${severity === 'note' ? 'Note' : 'Warning'}: ${message}.` });
    }
    return { findings: [...findings.values()], comments };
  }
}
