import { readFile } from 'node:fs/promises';
import * as z from 'zod';

export const credentialSchema = z.strictObject(
  { file: z.string().min(1) },
  {
    error: ({ input }) => (input === undefined ? undefined : 'must be { file: PATH }, or in the chart a secretKeyRef'),
  },
);

/** For what need not be kept secret, such as a user's name. */
export const textOrCredentialSchema = z.union(
  [z.string(), z.int().transform(String), z.boolean().transform(String), credentialSchema],
  {
    error: 'must be text or { file: PATH }',
  },
);

export type Credential = z.output<typeof textOrCredentialSchema>;

/** Read for each use, so that a rotated one needs no restart. An error names the field, and quotes nothing. */
export async function readCredential(field: string, credential: Credential): Promise<string> {
  if (typeof credential === 'string') return credential;
  const text = await readFile(credential.file, 'utf8').catch((error: unknown) => {
    throw new Error(
      `the file of ${field} cannot be read (${(error as NodeJS.ErrnoException).code ?? 'unknown error'})`,
    );
  });
  if (!text.trim()) throw new Error(`the file of ${field} is empty`);
  return text.trim();
}

/** For one that goes into a header as it is. */
export async function readToken(field: string, credential: Credential): Promise<string> {
  const token = await readCredential(field, credential);
  if (/[^ -~]/.test(token)) throw new Error(`${field} is not one line of ASCII`);
  return token;
}
