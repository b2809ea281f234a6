import type { GoogleAuth } from 'google-auth-library';
import type { Authorizer } from '../connection.js';
import { credentialsFrom } from './library-call.js';

const OPTIONS = {
  scopes: 'https://www.googleapis.com/auth/monitoring.read',
  // The URL names the project. With none here, the library would run gcloud to find one.
  projectId: 'unused',
};

/** A token for the credentials that Google's library finds, such as the pod's. The library keeps and refreshes it. */
export class GoogleToken implements Authorizer {
  #auth: GoogleAuth | undefined;

  async headers(): Promise<Record<string, string>> {
    // In the image's bundle, a CommonJS package has only a default export.
    const { default: library } = await import('google-auth-library');
    this.#auth ??= new library.GoogleAuth(OPTIONS);
    return { authorization: `Bearer ${(await credentialsFrom('Google', this.#auth.getAccessToken())) ?? ''}` };
  }

  onRefused(): void {
    this.#auth = undefined;
  }
}
