import { ENDPOINT_SLICES, SERVICE_NAME } from '../../../src/core/objects/kinds.js';
import { Kubelet } from '../../../src/sandbox/kubelet.js';
import { loopbackOf } from '../../../src/sandbox/pod-network.js';
import { numberAnnotation, tagOf } from '../../../src/sandbox/pod-server.js';
import { runsToCompletion } from '../../../src/simulator/native/pods.js';
import { Containers, WAITING_MESSAGES } from '../containers.js';

/** A real kubelet backs off for 10 s at first, and five minutes at most. */
const TIMING = { noticeMs: 200, firstBackOffMs: 1000, maxBackOffMs: 8000 };
const GET_TIMEOUT_MS = 5000;
const EXIT_ON_SIGTERM = 143;

export const annotation = (pod, name) => pod.metadata.annotations?.[`sandbox.sluice.dev/${name}`];

const msIn = (pod, name) => 1000 * numberAnnotation(pod, name);

/** Adds containers that exit: those of Jobs, and servers that crash. Adds those that never start. */
export class TestKubelet extends Kubelet {
  run(pod, local) {
    if (tagOf(pod).startsWith('missing')) return super.run(pod, local);
    const reason = annotation(pod, 'waiting-reason');
    if (reason) {
      const waiting = { reason, message: WAITING_MESSAGES[reason](pod.spec.containers[0], pod) };
      return this.report(pod, local, { ready: false, waiting });
    }
    if (runsToCompletion(pod)) return this.#runToCompletion(pod, local);
    return annotation(pod, 'crash-after-seconds') ? this.#runCrashing(pod, local) : super.run(pod, local);
  }

  /** A Job's pod has no server, but takes its preStop delay too. It is Failed before its object goes. */
  async terminate(pod, local) {
    const running = runsToCompletion(pod) ? (local.containers?.main.filter(({ state }) => state.running) ?? []) : [];
    if (running.length > 0) {
      const remainingMs = this.remainingPreStopMs(pod, local);
      if (remainingMs > 0) return remainingMs;
      for (const each of running)
        Object.assign(each, { policy: 'Never' }).exit(Date.now(), { exitCode: EXIT_ON_SIGTERM });
      await this.report(pod, local, { ready: false });
    }
    return super.terminate(pod, local);
  }

  report(pod, local, state) {
    return super.report(pod, local, { ...state, details: local.containers?.status(state.ready) });
  }

  async #runToCompletion(pod, local) {
    const now = Date.now();
    const containers = (local.containers ??= new Containers(pod, now, TIMING));
    // It never exits in the sync that starts it, so it is always seen to run.
    const afterMs = Math.max(1, msIn(pod, 'run-seconds'));
    const { state, startedAt } = containers.named();
    const exitCode = state.running && startedAt + afterMs <= now ? await this.#exitCode(pod) : 0;
    const due = containers.advance(now, ({ isInit }) => (isInit ? undefined : { afterMs, exitCode }));
    await this.report(pod, local, { ready: containers.runningSince <= now });
    return delayUntil(due);
  }

  async #runCrashing(pod, local) {
    const now = Date.now();
    const containers = (local.containers ??= new Containers(pod, now, TIMING));
    const crash = { afterMs: msIn(pod, 'crash-after-seconds'), exitCode: Number(annotation(pod, 'exit-code') ?? 1) };
    const times = Number(annotation(pod, 'crash-times') ?? Infinity);
    const crashes = (container) => container === containers.named() && container.restartCount < times;
    const due = containers.advance(now, (container) => (crashes(container) ? crash : undefined));
    const readyAt = containers.runningSince + msIn(pod, 'start-seconds');
    const ready = readyAt <= now;
    if (ready && !local.server.listening) await local.server.listen(loopbackOf(local.address));
    if (!ready && local.server.listening) local.server.kill();
    await this.report(pod, local, { ready });
    return delayUntil(ready ? due : Math.min(due, readyAt));
  }

  async #exitCode(pod) {
    const variable = annotation(pod, 'get-service-in');
    if (!variable) return numberAnnotation(pod, 'exit-code');
    const service = pod.spec.containers[0].env?.findLast(({ name }) => name === variable)?.value;
    const url = service && (await this.#urlOf(pod.metadata.namespace, service));
    if (!url) return 1;
    const response = await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(GET_TIMEOUT_MS) }).catch(
      () => undefined,
    );
    await response?.body?.cancel();
    return response?.ok ? 0 : 1;
  }

  /** There is no kube-proxy, so this picks a ready endpoint, among the sandbox's own pods. */
  async #urlOf(namespace, service) {
    const { items } = await this.client.list(ENDPOINT_SLICES, { namespace });
    const urls = items
      .filter(({ metadata }) => metadata.labels?.[SERVICE_NAME] === service)
      .flatMap(({ endpoints, ports }) =>
        (endpoints ?? [])
          .filter(({ conditions, addresses }) => conditions.ready && this.network.owns(addresses[0]))
          .map(({ addresses }) => `http://${loopbackOf(addresses[0])}:${ports?.[0]?.port}/`),
      );
    return urls[Math.floor(Math.random() * urls.length)];
  }
}

function delayUntil(time) {
  return time < Infinity ? Math.max(1, time - Date.now()) : undefined;
}
