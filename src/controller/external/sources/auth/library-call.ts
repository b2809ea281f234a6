import { TIMEOUT_SECONDS } from '../connection.js';

/** Waits for a vendor's library. Its errors may quote a credential or a reply, so only a status code is passed on. */
export async function credentialsFrom<T>(vendor: string, call: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(
      reject,
      TIMEOUT_SECONDS * 1000,
      new Error(`${vendor} gave no credentials within ${TIMEOUT_SECONDS}s`),
    ).unref();
  });
  const refused = (error: unknown): never => {
    const { status, $metadata } = error as { status?: unknown; $metadata?: { httpStatusCode?: unknown } };
    const code = $metadata?.httpStatusCode ?? status;
    const cause =
      typeof code === 'number' ? `it answered ${code}` : 'none were found, they are malformed, or it is out of reach';
    throw new Error(`the controller got no credentials from ${vendor}: ${cause}`);
  };
  try {
    return await Promise.race([call.catch(refused), late]);
  } finally {
    clearTimeout(timer);
  }
}
