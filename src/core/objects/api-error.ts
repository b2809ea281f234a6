/** The API server's refusal of a request. A request that got no answer fails with a plain `Error`. */
export class ApiError extends Error {
  constructor(
    readonly code: number,
    /** The `reason` of the Status object, such as `Conflict` or `AlreadyExists`. */
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
