import { readFileSync } from 'node:fs';
import { until } from '../../src/sandbox/until.js';

const WRITTEN = 'heap written';

/** Weighs a Node controller's live heap. V8 compiles more as it runs, so its code is counted apart. */
export class HeapScale {
  constructor(rig) {
    this.rig = rig;
    this.path = `${rig.sandbox.directory}/controller.heapsnapshot`;
  }

  get nodeOptions() {
    const script = `import v8 from "node:v8";
      process.on("SIGUSR2", () => { v8.writeHeapSnapshot(${JSON.stringify(this.path)}); console.log("${WRITTEN}"); });`;
    return `--import=data:text/javascript,${encodeURIComponent(script)}`;
  }

  /** In MiB. */
  async weigh() {
    const { controller } = this.rig;
    let written = false;
    controller.onLine((line) => (written ||= line === WRITTEN));
    process.kill(controller.child.pid, 'SIGUSR2');
    await until('its heap snapshot', () => written, controller);
    const { snapshot, nodes } = JSON.parse(readFileSync(this.path, 'utf8'));
    const { node_fields: fields, node_types: types } = snapshot.meta;
    const [type, size] = [fields.indexOf('type'), fields.indexOf('self_size')];
    const weights = { data: 0, code: 0 };
    for (let at = 0; at < nodes.length; at += fields.length)
      weights[types[type][nodes[at + type]] === 'code' ? 'code' : 'data'] += nodes[at + size] / 2 ** 20;
    return weights;
  }
}
