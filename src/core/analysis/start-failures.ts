import type { ContainerStatus, Pod } from '../objects/kinds.js';
import { cutAt } from '../objects/text.js';

const MAX_MESSAGE_LENGTH = 300;

const CANNOT_START = [
  'InvalidImageName',
  'ErrImageNeverPull',
  'ErrImagePull',
  'ImagePullBackOff',
  'CreateContainerConfigError',
  'CreateContainerError',
];
const NO_SUCH_IMAGE = /not found|manifest unknown|denied|unauthorized|forbidden/i;
/** The node's or the registry's trouble, and not the revision's. */
const HICCUP =
  /QPS exceeded|toomanyrequests|too many requests|timed out|timeout|deadline exceeded|failed to sync|is reserved for/i;

export interface StartFailure {
  message: string;
  /** Whether the kubelet's next try may well succeed. */
  mayPass: boolean;
}

/** With `outdated`, the status may still be that of the image before an update in place. */
export function startFailure(
  { metadata }: Pod,
  { name, state }: ContainerStatus,
  outdated: boolean,
): StartFailure | undefined {
  const { reason = '', message = '' } = state?.waiting ?? {};
  if (!CANNOT_START.includes(reason)) return undefined;
  const detail = message && `: ${cutAt(MAX_MESSAGE_LENGTH, message)}`;
  return {
    message: `container ${name} of pod ${metadata.name} cannot start: ${reason}${detail}`,
    mayPass: outdated || HICCUP.test(message) || (reason === 'ErrImagePull' && !NO_SUCH_IMAGE.test(message)),
  };
}
