/** A standard status condition. */
export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  lastTransitionTime: string;
  observedGeneration?: number;
}

/** The longest message that the standard condition schema allows. */
const MESSAGE_LIMIT = 32_768;

/** A time as Kubernetes writes it, in whole seconds. */
export function timestamp(time: Date): string {
  return `${time.toISOString().slice(0, 19)}Z`;
}

export function findCondition(object: object | undefined, type: string): Condition | undefined {
  const conditions = (object as { status?: { conditions?: Condition[] } } | undefined)?.status?.conditions;
  return Array.isArray(conditions) ? conditions.find((condition) => condition?.type === type) : undefined;
}

/** A copy of `conditions` with `next` set. The transition time moves only when the status does. */
export function withCondition(
  conditions: readonly Condition[] | undefined,
  next: Omit<Condition, 'lastTransitionTime'>,
  now: Date,
): Condition[] {
  // An object stored under an earlier schema can have anything there.
  const result: Condition[] = Array.isArray(conditions) ? conditions.filter((one) => one?.type !== undefined) : [];
  const index = result.findIndex(({ type }) => type === next.type);
  const previous = result[index];
  result[index < 0 ? result.length : index] = {
    ...next,
    message: next.message.slice(0, MESSAGE_LIMIT),
    lastTransitionTime: previous?.status === next.status ? previous.lastTransitionTime : timestamp(now),
  };
  return result;
}
