import { hasCode } from '../../lib/api/api-error.js';
import { findCondition } from '../../lib/api/conditions.js';
import { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { applyMergePatch } from '../../lib/api/merge-patch.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import type { Clock } from '../../lib/clock.js';
import { InputError } from '../../lib/input-error.js';
import type { Logger } from '../../lib/logger.js';
import { originOf } from '../model/origin.js';
import type { CrdModel } from '../model/resource-types.js';
import { APPLY_CRDS } from './publish-fit.js';
import { planPublish, type Plan } from './publish-plan.js';
import { explainCrdRefusal, type Origin } from './publish-refusal.js';

type Crd = CustomResourceDefinition;

export interface PublishOptions {
  client: KubeClient;
  log: Logger;
  clock: Clock;
  /** The operator's name, which becomes the field manager. */
  operator: string;
  /** False only checks that the live CRDs fit. */
  write: boolean;
  signal?: AbortSignal | undefined;
}

const ATTEMPTS = 20;
const SERVED_WITHIN_SECONDS = 60;

/**
 * Makes the cluster's CRDs fit this build, without losing anything that they can store, and resolves when all are
 * served. An unchanged CRD costs one read. Where one CRD does not fit, none is written.
 */
export async function publishCrds(
  crds: readonly { model: CrdModel; desired: Crd }[],
  options: PublishOptions,
): Promise<void> {
  const publications = crds.map(({ model, desired }) => new Publication(model, desired, options));
  const plans = await Promise.all(publications.map((publication) => publication.prepare()));
  await Promise.all(publications.map((publication, i) => publication.carryOut(plans[i]!)));
}

/** What was read, and what is to be done about it. */
type Prepared = Plan & { live: Crd | undefined };

class Publication {
  private readonly name: string;

  constructor(
    private readonly model: CrdModel,
    private readonly desired: Crd,
    private readonly options: PublishOptions,
  ) {
    this.name = desired.metadata.name;
  }

  async prepare(): Promise<Prepared> {
    const { client, write, signal } = this.options;
    const live = await client.find(CustomResourceDefinition, this.name, { signal });
    // The operator must still run, or the finalizers of the objects would hold the deletion up for ever.
    if (live?.metadata.deletionTimestamp) return { live, warning: this.beingDeleted() };
    if (live) return { live, ...planPublish(live, this.desired, write, this.origin) };
    if (write) return { live };
    throw new InputError(`CRD ${this.name} is not installed, and publishing is turned off. ${APPLY_CRDS}`);
  }

  async carryOut(prepared: Prepared): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        const crd = await this.write(prepared);
        if (prepared.warning) this.options.log.warn(prepared.warning);
        return await this.untilServed(crd);
      } catch (error) {
        // Another replica wrote first, or the server updated the status. What is there now decides.
        if (!hasCode(error, 404, 409) || attempt === ATTEMPTS) throw error;
        prepared = await this.prepare();
      }
    }
  }

  private async write({ live, patch }: Prepared): Promise<Crd> {
    if (live && !patch) return live;
    const { client, log, operator: fieldManager, signal } = this.options;
    // No object has version 1, so applying with it creates the CRD but never overwrites one.
    const guard = { metadata: { resourceVersion: live?.metadata.resourceVersion ?? '1' } };
    const body = applyMergePatch({ ...(patch ?? this.desired) }, guard) as Crd;
    try {
      const written = live
        ? await client.patch(CustomResourceDefinition, this.name, body, { fieldManager, signal })
        : await client.apply(CustomResourceDefinition, body, { fieldManager, signal });
      log.info(`${live ? 'Updated' : 'Created'} CRD ${this.name}`);
      return written;
    } catch (error) {
      throw explainCrdRefusal(error, live ? (applyMergePatch(live, patch) as Crd) : this.desired, this.origin);
    }
  }

  /** Polls, at first every few milliseconds, so that it needs no right to watch CRDs. */
  private async untilServed(crd: Crd): Promise<void> {
    const { client, clock, signal } = this.options;
    const started = clock.monotonic();
    while (findCondition(crd, 'Established')?.status !== 'True') {
      const waited = clock.monotonic() - started;
      // The refusal of what this build has just replaced lingers until the server looks again.
      const obstacle = waited > 1000 ? this.obstacleOf(crd) : undefined;
      if (obstacle) throw new InputError(`CRD ${this.name} cannot be served: ${obstacle}`);
      if (waited > SERVED_WITHIN_SECONDS * 1000) {
        throw new InputError(
          `CRD ${this.name} is not served after ${SERVED_WITHIN_SECONDS} s. See \`kubectl describe crd ${this.name}\`.`,
        );
      }
      await clock.sleep(Math.min(2 + waited / 4, 500), signal);
      crd = await client.get(CustomResourceDefinition, this.name, { signal });
    }
  }

  private obstacleOf(crd: Crd): string | undefined {
    const [names, established] = ['NamesAccepted', 'Established'].map((type) => findCondition(crd, type));
    if (names?.status === 'False')
      return `${names.message}. Choose another in @CustomResource of ${this.model.storage.type.name}.`;
    return established?.reason === 'InvalidCABundle' ? `${established.message} Give it a PEM certificate.` : undefined;
  }

  private beingDeleted(): string {
    return `CRD ${this.name} is being deleted, with all its objects. Restart the operator once it is gone to publish it again.`;
  }

  private readonly origin: Origin = ({ version, path }) => {
    const resource = this.model.versions.find(({ kind }) => kind.version === version);
    return (
      resource &&
      originOf(
        resource,
        path.filter((step) => step !== null),
      )
    );
  };
}
