import type { FieldError } from '../api/field-error.js';
import { routingsOf, stepsOf, strategyOf, strategyPath, type Rollout } from '../api/rollout.js';
import { headerChangeLimit, matchLimits, type Traffic } from './capabilities.js';
import type { ProviderKind } from './provider.js';
import { providerFor, trafficOf } from './registry.js';
import { routeRefs } from './route-refs.js';
import type { Scripts } from './scripts.js';
import { isSplit } from './sticky.js';

// Holds a Rollout's spec to its providers' capabilities.

interface Findings {
  errors: FieldError[];
  warnings: string[];
}

export function providersOf(rollout: Rollout, scripts: Scripts): ProviderKind[] {
  return [...new Set(routeRefs(rollout).flatMap((ref) => providerFor(ref, scripts) ?? []))];
}

/** A match or a mirror that no provider can express is an error. One that only some can is a warning. `at` is the step's path. */
export function stepFindings(providers: ProviderKind[], traffic: Traffic, at: string): Findings {
  const limits = providers.map(({ capabilities }) => matchLimits(capabilities, traffic.matches));
  const findings: Findings = { errors: [], warnings: [] };
  for (const [position, { title, capabilities }] of providers.entries()) {
    if (traffic.mirror && !capabilities.mirrors) {
      if (providers.some((each) => each.capabilities.mirrors))
        findings.warnings.push(
          `${at}.mirror: ${title} cannot mirror requests, and sends the canary nothing in this step`,
        );
      else findings.errors.push({ field: `${at}.mirror`, cause: `${title} cannot mirror requests` });
    }
    const own = limits[position] ?? [];
    const ofAll = own.find((_, index) => limits.every((each) => each[index]));
    const [error, partial] = [ofAll ?? headerChangeLimit(capabilities, traffic), own.find(Boolean)];
    if (error) findings.errors.push({ field: `${at}.${error[0]}`, cause: `${title} ${error[1]}` });
    else if (partial)
      findings.warnings.push(
        `${at}.${partial[0]}: ${title} sends the canary nothing for this match, because it ${partial[1]}`,
      );
  }
  return findings;
}

function findingsOfSteps(rollout: Rollout, providers: ProviderKind[]): Findings[] {
  return stepsOf(rollout).map((step, index) =>
    stepFindings(providers, trafficOf(step) ?? {}, `${strategyPath(rollout)}.steps[${index}]`),
  );
}

/** The steps that follow a split, and would send the canary's browsers back to the stable side. */
function stepsAfterSplit(rollout: Rollout): { at: string; traffic: Traffic | undefined }[] {
  if (!routingsOf(rollout).some(({ sticky }) => sticky)) return [];
  const steps = stepsOf(rollout).map((step, index) => ({
    at: `${strategyPath(rollout)}.steps[${index}]`,
    traffic: trafficOf(step),
  }));
  const first = steps.findIndex(({ traffic }) => traffic && isSplit(traffic));
  return first < 0 ? [] : steps.slice(first).filter(({ traffic }) => !traffic?.weight);
}

function stickyErrors(rollout: Rollout, scripts: Scripts): FieldError[] {
  const ofProviders = routeRefs(rollout).flatMap((ref) => {
    const provider = providerFor(ref, scripts);
    if (!ref.routing.sticky || !provider || provider.capabilities.sticks) return [];
    const field = `${strategyPath(rollout)}.trafficRoutings[${routingsOf(rollout).indexOf(ref.routing)}].sticky`;
    return { field, cause: `${provider.title} cannot keep a browser on its side; name it in an entry without sticky` };
  });
  const cause =
    "would send the canary's sticky browsers back to the stable side; put it before the steps with a weight";
  const ofSteps = stepsAfterSplit(rollout).flatMap(({ at, traffic }) => (traffic ? { field: at, cause } : []));
  return [...ofProviders, ...ofSteps];
}

function stickyWarnings(rollout: Rollout): string[] {
  const index = routingsOf(rollout).findIndex(({ sticky }) => sticky);
  if (index >= 0 && !stepsOf(rollout).some((step) => isSplit(trafficOf(step) ?? {})))
    return [
      `${strategyPath(rollout)}.trafficRoutings[${index}].sticky does nothing without a step whose traffic is from 1% to 99%`,
    ];
  return stepsAfterSplit(rollout)
    .filter(({ traffic }) => !traffic)
    .map(({ at }) => `${at} has no traffic, so no cookie counts in it and a browser may go back to the stable pods`);
}

/** What the Rollout asks that its providers cannot express. Doing less would send the canary the wrong requests. */
export function providerErrors(rollout: Rollout, scripts: Scripts): FieldError[] {
  const providers = providersOf(rollout, scripts);
  const needingService = strategyOf(rollout).disableGenerateCanaryService
    ? providers.filter(({ capabilities }) => !capabilities.sharesService)
    : [];
  if (needingService.length === 0)
    return [...findingsOfSteps(rollout, providers).flatMap(({ errors }) => errors), ...stickyErrors(rollout, scripts)];
  return needingService.map(({ title }) => ({
    field: `${strategyPath(rollout)}.disableGenerateCanaryService`,
    cause: `${title} needs a canary Service to tell the new pods from the old`,
  }));
}

function shortGracePeriods(rollout: Rollout, scripts: Scripts): string[] {
  return routeRefs(rollout).flatMap((ref) => {
    const provider = providerFor(ref, scripts);
    const least = provider?.capabilities.registersTargets?.leastGraceSeconds ?? 0;
    const { gracePeriodSeconds } = ref.routing;
    if (!provider || gracePeriodSeconds >= least) return [];
    const field = `${strategyPath(rollout)}.trafficRoutings[${routingsOf(rollout).indexOf(ref.routing)}].gracePeriodSeconds`;
    return `${field} is ${gracePeriodSeconds}, but ${provider.title} can take ${least}s or more to apply a change and find new targets healthy, and requests may fail meanwhile. Set it to at least ${least}`;
  });
}

export function providerWarnings(rollout: Rollout, scripts: Scripts): string[] {
  const ofSteps = findingsOfSteps(rollout, providersOf(rollout, scripts)).flatMap(({ warnings }) => warnings);
  return [...ofSteps, ...stickyWarnings(rollout), ...shortGracePeriods(rollout, scripts)];
}
