import { setMaxListeners } from 'node:events';
import http, { type ClientRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import https from 'node:https';
import { urlToHttpOptions } from 'node:url';
import { hasCode } from '../api/api-error.js';
import type { Access, Credentials } from './credentials.js';
import { ConnectionError, refusalOf } from './http-errors.js';
import { Lane } from './http-lane.js';
import { headersOf, METHODS, pathOf } from './http-request.js';
import { isWrite, type ApiRequest, type Transport } from './transport.js';

/** A little over the API server's own limit, so that its more telling answer comes first. */
const DEADLINE = 65_000;
const THROTTLED_RETRIES = 5;
const LONGEST_PAUSE_SECONDS = 30;

export interface HttpOptions {
  /** Hears each attempt. The code is undefined where there was no answer. */
  onResponse?: ((method: string, code: number | undefined) => void) | undefined;
  /** Hears the server's warnings, such as that a field is unknown or a version deprecated. */
  onWarning?: ((text: string) => void) | undefined;
  /** Milliseconds for an answer, or for a watch to begin. Default: 65 s. */
  deadline?: number | undefined;
}

/** One request, across its attempts. */
interface Call {
  readonly request: ApiRequest;
  readonly path: string;
  readonly onLine: ((line: string) => void) | undefined;
  /** Ends whatever the call is waiting for just now. */
  interrupt?: (reason: unknown) => void;
  cancelled?: { reason: unknown };
  reusedSocket?: boolean;
}

/** HTTP/1.1 with keep-alive, which costs the API server and us less than HTTP/2. */
export class HttpTransport implements Transport {
  private readonly bulk = new Lane(64);
  /** Enough to keep a server busy. More would only lengthen its queue, in which every other request waits too. */
  private readonly background = new Lane(16);
  /** Apart, so that a leader never loses its Lease by waiting behind its own writes. */
  private readonly leases = new Lane(4);
  private readonly watches = new Lane(Infinity);
  private readonly calls = new Set<Call>();
  private readonly target: RequestOptions;
  private readonly prefix: string;
  private readonly headers: string[];

  constructor(
    private readonly server: string,
    private readonly credentials: Credentials,
    private readonly options: HttpOptions = {},
  ) {
    const url = new URL(server);
    this.target = urlToHttpOptions(url);
    this.prefix = url.pathname.replace(/\/$/, '');
    this.headers = ['Host', url.host, 'User-Agent', 'kindsmith'];
  }

  send(request: ApiRequest): Promise<string> {
    return this.call(request, undefined);
  }

  async watch(request: ApiRequest, onLine: (line: string) => void): Promise<void> {
    await this.call(request, onLine);
  }

  close(): void {
    for (const call of this.calls) cancel(call, new Error('The connection to the API server was closed.'));
    this.credentials.dropIdle();
  }

  private async call(request: ApiRequest, onLine: Call['onLine']): Promise<string> {
    const { signal } = request;
    signal?.throwIfAborted();
    const call: Call = { request, onLine, path: this.prefix + pathOf(request) };
    const abort = (): void => cancel(call, signal?.reason);
    if (signal) {
      setMaxListeners(0, signal);
      signal.addEventListener('abort', abort);
    }
    this.calls.add(call);
    try {
      return await this.attempts(call);
    } finally {
      this.calls.delete(call);
      signal?.removeEventListener('abort', abort);
    }
  }

  /** Repeats a request only where the server is known not to have acted on it, or where it changes nothing. */
  private async attempts(call: Call): Promise<string> {
    const lane = this.laneOf(call.request);
    let throttled = 0;
    let renewed = false;
    let reconnected = false;
    for (;;) {
      let access: Access | undefined;
      let pause = 0;
      if (!lane.tryEnter()) await wait<void>(call, (done) => lane.queue(done));
      try {
        access = this.credentials.current ?? (await this.loadCredentials(call));
        return await this.exchange(call, access);
      } catch (error) {
        if (hasCode(error, 401) && access) this.credentials.refused(access);
        if (hasCode(error, 401) && !renewed) renewed = true;
        else if (hasCode(error, 429) && error.retryAfterSeconds !== undefined && throttled++ < THROTTLED_RETRIES)
          pause = Math.min(error.retryAfterSeconds, LONGEST_PAUSE_SECONDS) * 1000 * (1 + Math.random() / 4);
        else if (wasStale(call, error) && !reconnected) reconnected = true;
        else throw error;
      } finally {
        lane.leave();
      }
      if (pause > 0) await wait<void>(call, (done) => timer(pause, done));
    }
  }

  private laneOf({ kind, verb, background }: ApiRequest): Lane {
    if (verb === 'watch') return this.watches;
    if (background) return this.background;
    return kind.plural === 'leases' && verb !== 'patch' ? this.leases : this.bulk;
  }

  private loadCredentials(call: Call): Promise<Access> {
    return wait(call, (done, fail) => {
      this.credentials.load().then(done, fail);
      return () => {};
    });
  }

  private exchange(call: Call, { agent, headers }: Access): Promise<string> {
    const { request, path, onLine } = call;
    const { onResponse, deadline = DEADLINE } = this.options;
    const { protocol, hostname, port } = this.target;
    const method = METHODS[request.verb];
    return wait(call, (done, fail) => {
      const outgoing: ClientRequest = (protocol === 'https:' ? https : http).request({
        protocol,
        hostname,
        port,
        agent,
        method,
        path,
        // A flat list is written as it is, without being indexed first.
        headers: this.headers.concat(headers, headersOf(request)),
      });
      call.reusedSocket = false;
      let over = false;
      let answer: IncomingMessage | undefined;
      const broken = (error: unknown): void => fail(new ConnectionError(this.server, error));
      const overdue = setTimeout(() => broken(new Error(`no answer within ${deadline / 1000} s`)), deadline);
      outgoing.on('error', (error) => {
        call.reusedSocket = outgoing.reusedSocket && !answer;
        broken(error);
      });
      outgoing.on('response', (response) => {
        answer = response;
        const code = response.statusCode ?? 0;
        onResponse?.(method, code);
        if (response.headers.warning) this.warn(request, response);
        response.setEncoding('utf8').on('error', broken);
        let text = '';
        if (onLine && code < 300) {
          clearTimeout(overdue);
          response.on(
            'data',
            splitLines((line) => over || onLine(line), fail),
          );
        } else response.on('data', (chunk: string) => (text += chunk));
        response.on('end', () => (code < 300 ? done(text) : fail(refusalOf(response, text))));
      });
      outgoing.end(request.body);
      return () => {
        over = true;
        clearTimeout(overdue);
        if (answer?.readableEnded) return;
        // This also discards a body that still waits for its connection.
        outgoing.destroy();
        if (answer) return;
        onResponse?.(method, undefined);
        // Whatever silenced this connection has probably silenced the idle ones.
        this.credentials.dropIdle();
      };
    });
  }

  private warn({ kind }: ApiRequest, response: IncomingMessage): void {
    // A webhook's warning may quote the values that it saw.
    if (kind.plural === 'secrets') return;
    for (const header of response.headersDistinct.warning ?? [])
      this.options.onWarning?.(header.replace(/^\d+ \S+ "(.*)"$/, '$1').replace(/\\(.)/g, '$1'));
  }
}

function cancel(call: Call, reason: unknown): void {
  call.cancelled = { reason };
  call.interrupt?.(reason);
}

/**
 * One step of a call. A cancelled call begins no step, and the step under way ends at once. `begin` returns its own
 * clean-up, which runs however the step ends.
 */
function wait<T>(
  call: Call,
  begin: (done: (value: T) => void, fail: (error: unknown) => void) => () => void,
): Promise<T> {
  return new Promise((resolve, reject) => {
    if (call.cancelled) throw call.cancelled.reason;
    let cleanUp: (() => void) | undefined;
    const end = (): void => {
      const pending = cleanUp;
      cleanUp = undefined;
      pending?.();
    };
    call.interrupt = (error) => (end(), reject(error));
    cleanUp = begin((value) => (end(), resolve(value)), call.interrupt);
  });
}

function timer(delay: number, action: () => void): () => void {
  const handle = setTimeout(action, delay);
  return () => clearTimeout(handle);
}

/** The server closed a kept connection just as a read went out on it. */
function wasStale({ request, reusedSocket }: Call, error: unknown): boolean {
  return error instanceof ConnectionError && reusedSocket === true && !isWrite(request);
}

/** Searches each chunk once, so that a line of many chunks takes linear time. An unfinished last line is dropped. */
function splitLines(onLine: (line: string) => void, fail: (error: unknown) => void): (chunk: string) => void {
  let rest = '';
  return (chunk) => {
    try {
      let start = 0;
      for (let end; (end = chunk.indexOf('\n', start)) >= 0; start = end + 1) {
        const line = rest + chunk.slice(start, end);
        rest = '';
        if (line) onLine(line);
      }
      rest += chunk.slice(start);
    } catch (error) {
      fail(error);
    }
  };
}
