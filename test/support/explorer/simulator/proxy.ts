import { ENDPOINT_SLICES, PODS, SERVICES } from '../../../../src/core/objects/kinds.js';
import { LaggingProxy } from '../../../../src/simulator/proxy.js';
import { proxyRules } from '../../../../src/simulator/routes.js';

const BACKEND_TYPES = [SERVICES, ENDPOINT_SLICES, PODS];

/** Also says which pod answers each request. */
export class TestProxy extends LaggingProxy {
  last;

  /**
   * Where requests go at this instant. A delivery is a `fraction` of one rule's requests, and the `pod` that answers
   * them or the `cause` of their loss. It is the same array for as long as nothing that it depends on changes.
   */
  deliveries() {
    const rules = proxyRules(this.view);
    const revision = this.view.revisionOf(BACKEND_TYPES) + this.store.revisionOf([PODS]) + this.targetGroups.revision;
    if (this.last?.rules === rules && this.last.revision === revision) return this.last.deliveries;
    const [deliveries, copies] = [[], []];
    for (const { rule, service, fraction, backend, copied } of this.shares()) {
      const answers = typeof backend === 'string' ? [{ cause: backend }] : this.answers(backend);
      for (const answer of answers)
        (copied && answer.pod ? copies : deliveries).push({
          route: rule.route,
          rule,
          service,
          fraction: fraction / answers.length,
          ...answer,
        });
    }
    this.last = { rules, revision, deliveries, copies };
    return deliveries;
  }

  /** The same for the copies that reach a pod. One that does not is a lost delivery. */
  copies() {
    this.deliveries();
    return this.last.copies;
  }

  answers({ slices, serves }) {
    const answers = [];
    for (const { endpoints } of slices) {
      for (const { targetRef } of endpoints?.filter(serves) ?? []) {
        const pod = this.runningPod(targetRef?.uid);
        answers.push(pod ? { pod } : { cause: `Pod/${targetRef?.name ?? ''} has stopped` });
      }
    }
    return answers;
  }
}
