export const EXIT = {
  /** The command could not do its job. */
  error: 1,
  /** It did, and the answer is no. */
  no: 2,
  timeout: 3,
};
