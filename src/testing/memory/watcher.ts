import { stringifyJson } from '../../../lib/api/json.js';
import type { AnyObject } from '../../../lib/api/kind.js';
import type { ApiRequest } from '../../../lib/client/transport.js';
import { render } from './selection.js';
import type { Change, Stored } from './store.js';

interface WatcherOptions {
  request: ApiRequest;
  selects: (object: AnyObject) => boolean;
  /** Gives an object in the watched version. */
  view: (stored: Stored) => Promise<Stored>;
  onLine: (line: string) => void;
  /** Ends the request, with an error or without. */
  end: (error?: unknown) => void;
}

/** One open watch. Changes wait in it until they are delivered, so that a cache lags as it does on a cluster. */
export class Watcher {
  private open = true;

  constructor(
    private readonly options: WatcherOptions,
    readonly pending: Change[],
  ) {}

  async deliver(): Promise<void> {
    try {
      for (const change of this.pending.splice(0)) {
        const line = await this.lineFor(change);
        if (line && this.open) this.options.onLine(line);
      }
    } catch (error) {
      this.end(error);
    }
  }

  end(error?: unknown): void {
    this.open = false;
    this.options.end(error);
  }

  /** An object that enters or leaves the selection is added or deleted, as far as this watch can tell. */
  private async lineFor({ revision, before, after }: Change): Promise<string | undefined> {
    const { request, selects, view } = this.options;
    const was = before && (await view(before));
    const is = after && (await view(after));
    const seen = was !== undefined && selects(was.object);
    if (is && selects(is.object)) return `{"type":"${seen ? 'MODIFIED' : 'ADDED'}","object":${render(is, request)}}`;
    if (!seen) return undefined;
    const object = { ...was.object, metadata: { ...was.object.metadata, resourceVersion: String(revision) } };
    return `{"type":"DELETED","object":${render({ ...was, object, text: stringifyJson(object) }, request)}}`;
  }
}
