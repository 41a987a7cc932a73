import type { Clock } from '../../lib/clock.js';
import type { OperatorModel } from '../model/types.js';
import type { Backend, Launch } from './backend.js';
import { MemoryApi } from './memory/memory-api.js';

export class MemoryBackend implements Backend {
  readonly admin: MemoryApi;

  constructor(clock: Clock) {
    this.admin = new MemoryApi(clock);
  }

  get busy(): boolean {
    return this.admin.busy;
  }

  async prepare(model: OperatorModel): Promise<Launch> {
    // No port opens: the API calls the webhooks directly.
    return { model: { ...model, webhooks: { ...model.webhooks, served: false } }, transport: this.admin };
  }

  async close(): Promise<void> {
    this.admin.close();
  }
}
