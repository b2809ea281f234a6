import { inWords } from '../objects/text.js';

const TITLES: Partial<Record<string, string>> = {
  PinStableService: 'Keeping the stable Service off the new pods',
  RestoreStableService: 'Restoring the stable Service',
  CreateCanaryService: 'Creating the canary Service',
  RemoveCanaryService: 'Removing the canary Service',
  PinCanaryService: 'Pointing the canary Service at the new pods',
  RestoreCanaryService: 'Restoring the canary Service',
  DrainCanaryService: "Taking the release's pods out of the canary Service",
  SwitchStableService: 'Switching the stable Service to the new pods',
  SwitchStableServiceToPromoted: "Switching the stable Service to the workload's own pods",
  SwitchStableServiceBack: 'Switching the stable Service back to the stable pods',
  RouteTrafficToCanary: "Setting the new pods' share of traffic",
  RegisterCanaryTargets: 'Adding the canary to the load balancer, with no traffic',
  WithdrawTrafficFromCanary: "Taking the new pods' traffic away",
  FinalisingStepRouteTrafficToNew: 'Sending all traffic to the new pods',
  FinalisingStepRouteTrafficToStable: 'Restoring the route',
  JoinTrafficRouting: 'Joining the shared route',
  LeaveTrafficRouting: 'Leaving the shared route',
  ScaleCanary: 'Scaling the new pods',
  RegrowStable: 'Bringing the stable pods back',
  AwaitStablePods: 'Keeping the new pods until a stable one serves',
  ReleaseWorkloadControl: "Removing the release's pods",
  ResumeWorkload: 'Resuming the workload',
};

/** What a gated step does, for people. Its name is for programs: status, metrics, log fields and Events' reasons. */
export function stepTitle(name: string): string {
  return TITLES[name] ?? inWords(name);
}
