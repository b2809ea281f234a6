import jsonPatch from 'fast-json-patch';
import { inspect } from '../../src/cli/inspection/inspect.js';
import { viewOf } from '../../src/cli/inspection/view.js';
import { act } from '../../src/cli/steer/apply-action.js';
import { undo } from '../../src/cli/steer/undo.js';
import { ApiError } from '../../src/core/objects/api-error.js';
import { selects } from '../../src/core/objects/selector.js';
import { ScenarioRun } from '../support/explorer/scenario-run.js';

/** The model with the real reconciler in it, and a client for the tools. Nobody checks the promises here. */
export class Desk extends ScenarioRun {
  forbidden = [];

  client = {
    get: async (type, name) => this.allowed(type) && this.store.get(type, name),
    list: async (type, { labelSelector }) => {
      const selector = Object.fromEntries(labelSelector?.split(',').map((pair) => pair.split('=')) ?? []);
      const items = this.allowed(type) && this.store.list(type);
      const selected = items.filter(({ metadata }) => selects(selector, metadata.labels));
      return { items: selected.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1)) };
    },
    patch: async (type, name, patch) => {
      if (type.kind === 'Rollout') this.store.patch(type, name, patch);
      else
        await this.simulator.edit(type, name, (draft) =>
          jsonPatch.applyPatch(draft, structuredClone(patch.body), true),
        );
      return this.store.get(type, name);
    },
    discover: async (apiVersion, kind) => ({ apiVersion, kind, plural: `${kind.toLowerCase()}s` }),
  };

  static async open(options) {
    const desk = new Desk(options);
    for (const policy of options.policies ?? []) desk.store.create(policy);
    await desk.install();
    desk.begun = false;
    return desk;
  }

  allowed({ plural }) {
    if (this.forbidden.includes(plural)) throw new ApiError(403, 'Forbidden', `${plural} is forbidden`);
    return true;
  }

  push(tag) {
    return this.edit('workload', ({ spec }) => (spec.template.spec.containers[0].image = `web:${tag}`));
  }

  /** Runs a command that waits for the controller, which gets a turn before each of its reads. */
  async withController(command, turnMs = 50) {
    const { get } = this.client;
    this.client.get = (...request) => this.sleep(turnMs).then(() => get(...request));
    return command().finally(() => (this.client.get = get));
  }

  /** The suggested command of that verb, as a function that runs it with the flags that it was shown with. */
  async copy(verb) {
    const { command } = (await this.view()).next.find(({ command }) => command.startsWith(`sluice ${verb} `));
    const [, revision, step] = /--revision (\S+)(?: --step (\d+))?$/.exec(command);
    const expected = { revision, step: step && Number(step) };
    return () =>
      verb === 'undo' ? undo(this.client, this.name, expected) : act(this.client, this.name, { verb }, expected);
  }

  awaitsApproval(step) {
    return this.until(
      `the pause of step ${step}`,
      (s) => s.waitingFor?.reason === 'Approval' && s.position.step === step,
    );
  }

  async view(name = 'web') {
    const rollout = this.store.get(this.types.rollout, { ...this.name, name });
    return viewOf(await inspect(this.client, rollout), { program: 'sluice' });
  }
}
