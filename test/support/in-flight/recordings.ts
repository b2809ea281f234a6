import { readdirSync, readFileSync } from 'node:fs';
import jsonPatch from 'fast-json-patch';

// A recording is a file `VERSION/STORY.jsonl` with one snapshot on each line: the time, and the JSON patch that
// turns the objects of the line before into those of this one. The first line has the user's own objects, before
// any release.

export const RECORDINGS = new URL('../../fixtures/in-flight/', import.meta.url);

const byName = (objects) => Object.fromEntries(objects.map((each) => [`${each.kind} ${each.metadata.name}`, each]));

export function formatRecording(snapshots) {
  return snapshots
    .map(({ at, objects }, index) => {
      const patch = jsonPatch.compare(byName(snapshots[index - 1]?.objects ?? []), byName(objects));
      return `${JSON.stringify({ at, patch })}\n`;
    })
    .join('');
}

function readRecording(file) {
  const objects = {};
  const lines = readFileSync(new URL(file, RECORDINGS), 'utf8').trimEnd().split('\n');
  const story = file.replace(/\.jsonl$/, '');
  const [authored, ...snapshots] = lines.map((line, index) => {
    const { at, patch } = JSON.parse(line);
    jsonPatch.applyPatch(objects, patch);
    return { story, line: index + 1, at, objects: structuredClone(Object.values(objects)) };
  });
  return snapshots.map((snapshot) => ({ ...snapshot, authored: authored.objects }));
}

/** Every snapshot of every recording. */
export function readSnapshots() {
  return readdirSync(RECORDINGS, { recursive: true })
    .filter((file) => file.endsWith('.jsonl'))
    .sort()
    .flatMap(readRecording);
}

/** A copy of `value` in which each [text, replacement] has been replaced, wherever it occurs. */
export function substitute(value, replacements) {
  return JSON.parse(
    replacements.reduce((json, [text, replacement]) => json.replaceAll(text, replacement), JSON.stringify(value)),
  );
}
