import { Document, isMap, isScalar, isSeq, Scalar, type Node } from 'yaml';
import { isRecord } from '../../core/objects/json.js';
import { printable } from '../common/terminal.js';
import type { Comment } from './conversion.js';

const COMMENT_WIDTH = 100;
/** Kubernetes' parser ends a line at the first three, and refuses or drops the others. The library writes them as they are. */
const UNSAFE = /[\u2028\u2029\u007f-\u009f\ufeff\ufffe\uffff]/g;

function escaped(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function wrapped(text: string): string[] {
  const lines: string[] = [];
  for (const word of escaped(printable(text)).split(' ')) {
    const last = lines.at(-1);
    if (last === undefined || last.length + word.length > COMMENT_WIDTH) lines.push(`${last ? '  ' : ''} ${word}`);
    else lines[lines.length - 1] = `${last} ${word}`;
  }
  return lines;
}

/** The objects, and every mapping and list in them. */
function partsOf(objects: Iterable<object>): Set<object> {
  const parts = new Set(objects);
  for (const part of parts)
    for (const member of Object.values(part) as unknown[]) if (typeof member === 'object' && member) parts.add(member);
  return parts;
}

/** Prints objects with each comment above its place. A comment whose place is printed twice stands at the first. */
export class Printer {
  private readonly pending = new Map<object, string[]>();

  /** A comment whose place is in none of `objects` stands above `fallback`. */
  addComments(comments: Comment[], fallback: object, objects: Iterable<object>): void {
    const printed = partsOf(objects);
    for (const { place, text } of comments) {
      const at = place && printed.has(place) ? place : fallback;
      const texts = this.pending.get(at) ?? [];
      texts.push(text);
      this.pending.set(at, texts);
    }
  }

  /** An object that replaces another takes over its comments. */
  move(from: object, to: object): void {
    const texts = [...partsOf([from])].flatMap((part) => this.takeComments(part));
    this.pending.set(to, [...texts, ...(this.pending.get(to) ?? [])]);
  }

  /** Writes YAML 1.1, which Kubernetes reads, and also quotes what only YAML 1.2 would take for a number. */
  print(object: object): string {
    const document = new Document(object, { version: '1.1', compat: 'core', aliasDuplicateObjects: false });
    if (document.contents) this.annotate(object, document.contents, document.contents);
    return escaped(document.toString({ lineWidth: 0, directives: false }));
  }

  private takeComments(value: unknown): string[] {
    if (typeof value !== 'object' || value === null) return [];
    const texts = this.pending.get(value) ?? [];
    this.pending.delete(value);
    return texts;
  }

  private annotate(value: unknown, node: unknown, above: Node): void {
    const texts = this.takeComments(value);
    if (texts.length > 0) above.commentBefore = texts.flatMap(wrapped).join('\n');
    // Only there can a character be written by its code.
    if (isScalar(node) && typeof value === 'string' && value !== escaped(value)) node.type = Scalar.QUOTE_DOUBLE;
    if (isSeq<Node>(node) && Array.isArray(value))
      for (const [index, item] of node.items.entries()) this.annotate(value[index], item, item);
    if (!isMap<Scalar<string>>(node) || !isRecord(value)) return;
    for (const { key, value: member } of node.items) {
      this.annotate(key.value, key, key);
      this.annotate(value[key.value], member, key);
    }
  }
}

export function commentLines(text: string): string {
  return wrapped(text)
    .map((line) => `#${line}\n`)
    .join('');
}

/** Stays out of the way of `kubectl apply`. */
export function commentedOut(object: object): string {
  return new Printer().print(object).replace(/^(?=.)/gm, '# ');
}
