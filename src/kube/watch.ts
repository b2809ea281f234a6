import { ApiError, hasCode } from '../core/objects/api-error.js';
import type { KubeObject, ResourceType } from '../core/objects/object.js';
import type { KubeClient, Scope, WatchEvent } from './client.js';
import { abortWith } from './pause.js';

const WATCH_SECONDS = 60;
const HEALTHY_WATCH_MS = 1000;
/** How long a watch may deliver nothing while a change is due. A new request costs little, and a list much more. */
const SILENCE_BEFORE_REOPENING_MS = 2000;
const SILENCE_BEFORE_LISTING_MS = 10_000;

export class WatchSilent extends Error {}

export interface WatchOptions<T> {
  scope: Scope | undefined;
  onEvent: (event: WatchEvent<T>) => void;
  onError: (error: unknown) => void;
  /** Called when a request ends that has been open for a while. */
  onHealthy: () => void;
  /** Waits between two requests. */
  backOff: () => Promise<void>;
}

/** The server was out of reach or busy, which says nothing against our version. */
function isResumable(error: unknown): boolean {
  return error instanceof ApiError ? hasCode(error, 429, 502, 503) : !(error instanceof SyntaxError);
}

/** The events that follow one list, over as many requests as it takes. */
export class Watch<T extends KubeObject> {
  /** Unset until it runs. */
  #version: string | undefined;
  #awaitedVersion = 0;
  #request = new AbortController();
  #silenceTimer: NodeJS.Timeout | undefined;
  /** How often it has been found silent since its last event. */
  #silences = 0;
  /** Whether it has delivered nothing since it broke. */
  #broken = false;

  constructor(
    private readonly client: KubeClient,
    private readonly type: ResourceType<T>,
    private readonly options: WatchOptions<T>,
  ) {}

  /** Resolves when only a new list can help, and rejects if the server refuses the watch or `signal` aborts. */
  async run(version: string, signal: AbortSignal): Promise<void> {
    this.#version = version;
    this.#restartSilenceTimer();
    try {
      while (this.#silences < 2) {
        const ended = await this.#watchOnce(this.#version, signal);
        // A server that was restored from a backup accepts a version from its future, and sends not even a bookmark.
        if (ended && this.#broken) return;
        await this.options.backOff();
      }
    } finally {
      this.#version = undefined;
      this.#restartSilenceTimer();
    }
  }

  /** For an object that a write or a read has shown. If the watch has yet to come that far, it must do so soon. */
  expect({ metadata }: T): void {
    this.#awaitedVersion = Math.max(this.#awaitedVersion, Number(metadata.resourceVersion ?? 0));
    if (!this.#silenceTimer) this.#restartSilenceTimer();
  }

  /** Goes on from the last version, over another connection. */
  reopen(): void {
    this.#request.abort();
  }

  /** Resolves to whether the server ended the request. */
  async #watchOnce(resourceVersion: string, signal: AbortSignal): Promise<boolean> {
    const { scope, onEvent, onError, onHealthy } = this.options;
    const began = performance.now();
    const request = (this.#request = new AbortController());
    const unlink = abortWith(request, [signal]);
    const timeoutSeconds = Math.round(WATCH_SECONDS * (1 + Math.random()));
    try {
      await this.client.watch(
        this.type,
        { ...scope, resourceVersion, timeoutSeconds, signal: request.signal },
        (event) => {
          request.signal.throwIfAborted();
          this.#version = event.object.metadata.resourceVersion ?? this.#version;
          [this.#silences, this.#broken] = [0, false];
          this.#restartSilenceTimer();
          onEvent(event);
        },
      );
      return true;
    } catch (error) {
      if (signal.aborted || !isResumable(error)) throw error;
      if (request.signal.aborted) return false;
      this.#broken = true;
      onError(error);
      return false;
    } finally {
      unlink();
      if (performance.now() - began >= HEALTHY_WATCH_MS) onHealthy();
    }
  }

  #restartSilenceTimer(): void {
    clearTimeout(this.#silenceTimer);
    this.#silenceTimer = undefined;
    if (this.#version === undefined || Number(this.#version) >= this.#awaitedVersion) return;
    const ms = this.#silences === 0 ? SILENCE_BEFORE_REOPENING_MS : SILENCE_BEFORE_LISTING_MS;
    this.#silenceTimer = setTimeout(() => {
      this.#silences++;
      this.reopen();
      this.#restartSilenceTimer();
      this.options.onError(
        new WatchSilent(`the watch has been silent for ${ms / 1000}s, although an object has changed`),
      );
    }, ms);
  }
}
