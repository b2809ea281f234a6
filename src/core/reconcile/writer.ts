import { hasCode } from '../objects/api-error.js';
import { sameJson } from '../objects/json.js';
import type { Write } from '../objects/write.js';
import type { Cluster } from './ports.js';

/** A failed `test` in a JSON patch is a 422, like an invalid object. */
function mayBeRace(error: unknown, write: Write): boolean {
  return hasCode(error, 404, 409) || (hasCode(error, 422) && write.verb === 'patch' && write.patch.type === 'json');
}

function isStatus(write: Write): boolean {
  return write.verb === 'patch' && write.patch.type === 'merge' && write.patch.subresource === 'status';
}

/** Makes the writes of one reconciled object, and tells a lost race from a refusal. */
export class Writer {
  /** A write that failed, and may or may not have been made. */
  private doubtful: Write | undefined;
  /** The last write that lost a race. If a fresh read leads to the same write, it was no race. */
  private outrun: Write | undefined;

  constructor(private readonly cluster: Cluster) {}

  /** Reads the object of a failed write again. Call it before anything else is decided. */
  async resolveDoubt(): Promise<void> {
    if (!this.doubtful) return;
    await this.cluster.refresh(this.doubtful.type, this.doubtful.name);
    this.doubtful = undefined;
  }

  /** Resolves to false if the write lost a race. */
  async attempt(write: Write): Promise<boolean> {
    try {
      await this.cluster.write(write);
    } catch (error) {
      this.doubtful = write;
      if (!mayBeRace(error, write) || sameJson(write, this.outrun)) throw error;
      this.outrun = write;
      return false;
    }
    // Status may be stored between two tries of one write.
    if (!isStatus(write)) this.outrun = undefined;
    return true;
  }
}
