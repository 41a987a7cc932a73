import { hasCode } from '../../lib/api/api-error.js';
import { messageOf } from '../../lib/input-error.js';
import { backoff } from '../../lib/queue/backoff.js';
import type { PassReport } from '../operator/options.js';
import { ChildRefused, PermanentError, Waiting } from './outcomes.js';
import type { Pass } from './pass.js';
import type { Findings } from './reconcile.js';
import type { Verdict } from './status.js';

const LONGEST_RETRY = 5 * 60_000;
/** A race that is lost more often than this in a row is a fault that someone should see. */
const QUIET_CONFLICTS = 8;
const MOST_LISTED = 10;

export interface Conclusion extends Pick<PassReport, 'outcome' | 'error'> {
  /** Milliseconds until the next pass, if one is due without a change. */
  retryAfter?: number | undefined;
}

interface Judgement extends Pick<PassReport, 'outcome' | 'error'> {
  ready?: Verdict;
}

/** The last step of a pass: status, Events and the log, and when to come back. */
export async function conclude(pass: Pass, findings: Findings): Promise<Conclusion> {
  if (findings.deletion === 'finalized') return { outcome: 'gone' };
  const { parent, model, memory } = pass;
  const change = await parent.takeChange().catch((error: unknown) => void findings.problems.push(error));
  let judgement = judge(pass, findings);
  try {
    const { ready } = judgement;
    const report = model.reportsStatus && ready ? { ready: parent.readyIsSet ? undefined : ready } : undefined;
    const wrote = await parent.writeStatus(change, report).catch(async (error: unknown) => {
      if (!change || !report || !hasCode(error, 400, 413, 422)) throw error;
      // The handler's part of the status is at fault, and ours can still say so.
      findings.problems.unshift(error);
      judgement = judge(pass, findings);
      return parent.writeStatus(undefined, { ready: judgement.ready });
    });
    announce(pass, judgement, wrote);
  } catch (error) {
    findings.problems.push(error);
    judgement = judge(pass, findings);
    announce(pass, judgement, false);
  }
  const { outcome, error } = judgement;
  const troubled = findings.problems.length > 0;
  memory.setbacks = !troubled
    ? 0
    : (outcome === 'waiting') === (memory.lastOutcome === 'waiting')
      ? memory.setbacks + 1
      : 1;
  memory.lastOutcome = outcome;
  const delays = [findings.requeueAfter, ...findings.problems.map((problem) => retryOf(problem, memory.setbacks))];
  const due = delays.filter((delay) => delay !== undefined);
  return { outcome, error, retryAfter: due.length > 0 ? due.reduce((a, b) => Math.min(a, b)) : undefined };
}

/** The gravest finding decides: an error, a permanent error, a lost race, a wait, a child that is not ready. */
function judge({ secrets, memory }: Pass, { problems, unready, violations, deletion }: Findings): Judgement {
  const notReady = (reason: string, messages: string[]): Verdict => ({
    status: 'False',
    reason,
    message: secrets.scrub(listed(messages)),
  });
  const isRace = (problem: unknown): boolean => hasCode(problem, 409) && memory.setbacks < QUIET_CONFLICTS;
  const waits = problems.filter((problem) => problem instanceof Waiting);
  const errors = problems.filter((problem) => !(problem instanceof Waiting) && !isRace(problem));
  if (errors.length > 0) {
    const passing = errors.filter((error) => !(error instanceof PermanentError));
    const [error] = passing.length > 0 ? passing : errors;
    const reason =
      error instanceof PermanentError
        ? error.reason
        : error instanceof ChildRefused
          ? 'ChildRefused'
          : 'ReconcileError';
    return {
      outcome: passing.length > 0 ? 'failed' : 'permanent',
      error,
      ready: notReady(reason, errors.map(messageOf)),
    };
  }
  if (problems.length > waits.length) return { outcome: 'conflict' };
  if (violations) {
    return {
      outcome: 'waiting',
      ready: notReady(
        'InvalidSpec',
        violations.map(({ field, message }) => `${field}: ${message}`),
      ),
    };
  }
  if (waits.length > 0) {
    // In a fixed order, since methods that run together finish in any.
    const [first] = waits.sort((a, b) => a.message.localeCompare(b.message, 'en'));
    return { outcome: 'waiting', ready: notReady(first!.reason, waits.map(messageOf)) };
  }
  if (deletion) return { outcome: 'waiting', ready: notReady('Finalizing', ['Cleaning up before deletion.']) };
  if (unready.length > 0)
    return {
      outcome: 'done',
      ready: notReady(
        'ChildrenNotReady',
        unready.map((child) => `${child} is not ready.`),
      ),
    };
  return { outcome: 'done', ready: { status: 'True', reason: 'Reconciled', message: '' } };
}

function listed(messages: string[]): string {
  const distinct = [...new Set(messages)].sort();
  const more = distinct.length > MOST_LISTED ? [`And ${distinct.length - MOST_LISTED} more.`] : [];
  const shown = [...distinct.slice(0, MOST_LISTED), ...more];
  return shown.map((text, i) => (i === shown.length - 1 || text.endsWith('.') ? text : `${text};`)).join(' ');
}

function announce(pass: Pass, { outcome, error, ready }: Judgement, statusChanged: boolean): void {
  if (!ready || outcome === 'done') return;
  const { reason, message } = ready;
  if (outcome !== 'waiting') {
    // A refusal by the server has a stack that tells the reader nothing.
    const plain =
      error instanceof PermanentError || error instanceof ChildRefused || (error as { code?: unknown } | null)?.code;
    pass.log.error('The pass failed', { reason, error: plain ? message : error });
    return pass.event('Warning', reason, message);
  }
  // A wait is news once. Where status says it, that also holds across restarts.
  if (pass.model.reportsStatus ? !statusChanged : pass.memory.lastOutcome === 'waiting') return;
  const needsSomeone = reason === 'InvalidSpec' || reason === 'ChildConflict';
  pass.log[needsSomeone ? 'warn' : 'info'](message, { reason });
  if (needsSomeone || !pass.model.reportsStatus) pass.event(needsSomeone ? 'Warning' : 'Normal', reason, message);
}

function retryOf(problem: unknown, setbacks: number): number | undefined {
  if (problem instanceof PermanentError) return undefined;
  if (problem instanceof Waiting) return problem.retryAfter ?? backoff(setbacks, 1_000, 60_000);
  return backoff(setbacks, problem instanceof ChildRefused ? 30_000 : 5, LONGEST_RETRY);
}
