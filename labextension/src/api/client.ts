import { URLExt } from '@jupyterlab/coreutils';
import { ServerConnection } from '@jupyterlab/services';

import type { Calls, Streams } from './generated';

export class Refusal extends Error {
  constructor(
    message: string,
    /** The name of the error's class in Python. */
    readonly kind: string,
  ) {
    super(message);
  }
}

/** The server's operations. A failure is an Error whose message can be shown as it is. */
export class Client {
  constructor(private settings: ServerConnection.ISettings) {}

  async call<Name extends keyof Calls>(
    name: Name,
    parameters: Calls[Name]['parameters'],
    signal?: AbortSignal,
  ): Promise<Calls[Name]['result']> {
    let result: unknown;
    for await (const value of this.request(name, parameters, signal)) {
      result = value;
    }
    return result as Calls[Name]['result'];
  }

  stream<Name extends keyof Streams>(
    name: Name,
    parameters: Streams[Name]['parameters'],
    signal?: AbortSignal,
  ): AsyncGenerator<Streams[Name]['result']> {
    return this.request(name, parameters, signal) as AsyncGenerator<Streams[Name]['result']>;
  }

  /** Wait for a stream whose progress is shown some other way. */
  async drain<Name extends keyof Streams>(
    name: Name,
    parameters: Streams[Name]['parameters'],
  ): Promise<void> {
    for await (const _ of this.request(name, parameters));
  }

  private async *request(name: string, parameters: object, signal?: AbortSignal) {
    const url = URLExt.join(this.settings.baseUrl, 'mindlake', 'api', name);
    const init = { method: 'POST', body: JSON.stringify(parameters), signal };
    const response = await ServerConnection.makeRequest(url, init, this.settings);
    if (response.status === 404) {
      throw new Error(
        'Mindlake is not running in this Jupyter server. After installing it, restart Jupyter.',
      );
    }
    if (!response.ok || !response.body) {
      throw await ServerConnection.ResponseError.create(response);
    }
    for await (const line of linesOf(response.body)) {
      const message = JSON.parse(line);
      if ('error' in message) {
        throw new Refusal(message.error, message.kind);
      }
      if ('end' in message) {
        return;
      }
      yield message.value as unknown;
    }
    throw new ServerConnection.NetworkError(new TypeError('The reply was cut off.'));
  }
}

export function messageOf(error: unknown): string {
  if (isDisconnection(error)) {
    return 'The Jupyter server cannot be reached. Check that it is running, then try again.';
  }
  return error instanceof Error ? error.message : String(error);
}

/** `fetch` reports every network failure as a TypeError. */
export function isDisconnection(error: unknown): boolean {
  return error instanceof TypeError;
}

async function* linesOf(body: ReadableStream<Uint8Array>): AsyncGenerator<string> {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  let unfinished = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + decoder.decode(chunk.value, { stream: true })).split('\n');
    unfinished = lines.pop() ?? '';
    yield* lines;
  }
}
