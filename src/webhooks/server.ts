import type { IncomingMessage, RequestListener } from 'node:http';
import { parseJson, stringifyJson } from '../../lib/api/json.js';
import type { AnyObject } from '../../lib/api/kind.js';
import { reply } from '../../lib/http/listen.js';
import { messageOf } from '../../lib/input-error.js';
import type { Logger } from '../../lib/logger.js';
import type { OperatorModel } from '../model/types.js';
import type { HookModel } from '../model/webhook-types.js';
import type { RuntimeMetrics } from '../operator/metrics.js';
import { admit } from './admission.js';
import { Conversion } from './conversion.js';
import { within, type Resolve } from './invocation.js';
import { CONVERSION_PATH } from './names.js';
import { admissionInput, conversionInput, MalformedReview } from './review.js';

const MIB = 1024 * 1024;
/** An object and its old self, of 3 MiB each at most. */
const ADMISSION_LIMIT = 8 * MIB;
/** A whole list comes in one review. */
const CONVERSION_LIMIT = 128 * MIB;
/** The API server waits 30 seconds. */
const CONVERSION_TIMEOUT = 27_000;

export interface Handling {
  model: OperatorModel;
  resolve: Resolve;
  log: Logger;
  metrics: Pick<RuntimeMetrics, 'webhook'>;
}

interface Route {
  limit: number;
  answer(review: unknown): Promise<object>;
}

/** Answers the API server's admission and conversion reviews. */
export function reviewListener(handling: Handling): RequestListener {
  const { model, resolve, log, metrics } = handling;
  const routes = new Map<string, Route>();
  for (const hook of model.webhooks.hooks) {
    routes.set(`/${hook.id}`, { limit: ADMISSION_LIMIT, answer: (review) => answerAdmission(review, hook, handling) });
  }
  const conversion = new Conversion(model, resolve);
  routes.set(CONVERSION_PATH, {
    limit: CONVERSION_LIMIT,
    answer: (review) => answerConversion(review, conversion, log),
  });

  return (request, response) => {
    const started = performance.now();
    const [path = ''] = (request.url ?? '').split('?');
    const route = routes.get(path);
    if (!route) return reply(response, 404, 'This build has no webhook at this path.\n');
    void serve(request, route).then(([code, body]) => {
      reply(response, code, body, code === 200 ? 'application/json' : undefined);
      metrics.webhook(path, code, (performance.now() - started) / 1000);
    });
  };
}

async function serve(request: IncomingMessage, route: Route): Promise<[code: number, body: string]> {
  if (request.method !== 'POST') return [405, 'A review is sent with POST.\n'];
  try {
    const text = await readBody(request, route.limit);
    if (text === undefined) return [413, `A review for this path may have at most ${route.limit / MIB} MiB.\n`];
    return [200, stringifyJson(await route.answer(parseReview(text)))];
  } catch (error) {
    return [error instanceof MalformedReview ? 400 : 500, `${messageOf(error)}\n`];
  }
}

/** Undefined as soon as the body is known to be too long. The rest is dropped as it arrives. */
function readBody(request: IncomingMessage, limit: number): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers['content-length']) > limit) return resolve(undefined);
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limit) return chunks.push(chunk);
      chunks.length = 0;
      return resolve(undefined);
    });
    request.on('end', () => resolve(Buffer.concat(chunks).toString()));
    request.on('error', reject);
  });
}

function parseReview(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    // The parser's message quotes the body, which may be a Secret.
    throw new MalformedReview('The body is not JSON.');
  }
}

async function answerAdmission(review: unknown, hook: HookModel, { resolve, log }: Handling): Promise<object> {
  const input = admissionInput(review, hook.kind.kind);
  const { status, patch, warnings } = await admit(hook, input, resolve, log);
  const response = {
    uid: input.uid,
    allowed: !status,
    status,
    warnings: warnings.length > 0 ? warnings : undefined,
    ...(patch && { patchType: 'JSONPatch', patch: Buffer.from(stringifyJson(patch)).toString('base64') }),
  };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response };
}

async function answerConversion(review: unknown, conversion: Conversion, log: Logger): Promise<object> {
  const { uid, desiredAPIVersion, objects } = conversionInput(review);
  const convertedObjects: AnyObject[] = [];
  const convertAll = async (): Promise<void> => {
    for (const object of objects) {
      convertedObjects.push(await conversion.convert(object, desiredAPIVersion));
      // A long list must not hold up admission, probes or the renewal of the Lease.
      if (convertedObjects.length % 200 === 0) await new Promise(setImmediate);
    }
  };
  const overdue = (): Error => {
    const [stuck] = objects.splice(convertedObjects.length);
    return new Error(`Time ran out while converting ${stuck?.kind} ${stuck?.metadata?.name}.`);
  };
  const response = await within(CONVERSION_TIMEOUT, convertAll(), overdue).then(
    () => ({ uid, result: { status: 'Success' }, convertedObjects }),
    (error: unknown) => {
      log.error(messageOf(error));
      return { uid, result: { status: 'Failure', message: messageOf(error) } };
    },
  );
  return { apiVersion: 'apiextensions.k8s.io/v1', kind: 'ConversionReview', response };
}
