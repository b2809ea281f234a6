import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findToolSet } from '../../src/sandbox/tools.js';
import { filesFromChart, filesFromCode, type Files } from './files.js';
import { HELM } from './helm.js';
import { ROOT } from './root.js';

function write(files: Files): void {
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(ROOT, path)), { recursive: true });
    writeFileSync(join(ROOT, path), contents);
  }
}

write(filesFromCode());
write(filesFromChart((await findToolSet(HELM, console.error)).helm));
