// Checks that every CRD file of a folder survives `kindsmith import`: the classes type-check, and `kindsmith crds`
// gives a CRD whose spec the API server stores exactly as it stores the original's.
// Run it with `npm run round-trip -- FOLDER`.
import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, readdir, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { isObject, jsonEqual, own, parseJson, stringifyJson, type JsonObject } from '../lib/api/json.js';
import type { AnyObject } from '../lib/api/kind.js';
import { CustomResourceDefinition } from '../lib/api/kinds.js';
import { connect } from '../lib/client/connect.js';
import { messageOf } from '../lib/input-error.js';
import { readObjects } from '../src/files/read-objects.js';
import { sharedControlPlane } from '../src/testing/control-plane/shared.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const CLI = join(ROOT, 'dist/src/cli/main.js');

async function node(...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(process.execPath, args, { maxBuffer: 2 ** 28 }).catch(
    ({ stdout: output, stderr }: { stdout: string; stderr: string }) => Promise.reject(new Error(stderr + output)),
  );
  return stdout;
}

/** A project with Kindsmith and its peers installed. */
async function makeProject(): Promise<string> {
  const project = await mkdtemp(join(tmpdir(), 'round-trip-'));
  await mkdir(join(project, 'node_modules'));
  await symlink(ROOT, join(project, 'node_modules/kindsmith'), 'junction');
  for (const name of ['class-transformer', 'class-validator', '@types']) {
    await symlink(join(ROOT, 'node_modules', name), join(project, 'node_modules', name), 'junction');
  }
  const compilerOptions = { paths: {}, rootDir: '.', noUnusedLocals: true };
  await writeFile(join(project, 'package.json'), '{ "type": "module" }');
  await writeFile(
    join(project, 'tsconfig.json'),
    JSON.stringify({ extends: join(ROOT, 'tsconfig.json'), compilerOptions, include: ['.'] }),
  );
  return project;
}

/** By name, the spec that the API server would store for each CRD of a file. */
async function storedSpecs(file: string): Promise<JsonObject> {
  const specs: JsonObject = {};
  for (const { apiVersion, kind, metadata, spec } of await readObjects(file)) {
    if (kind !== 'CustomResourceDefinition') continue;
    const body = stringifyJson({
      apiVersion,
      kind,
      spec,
      metadata: { name: metadata.name, annotations: metadata.annotations },
    });
    const answer = await transport.send({
      verb: 'create',
      kind: CustomResourceDefinition,
      query: { dryRun: 'All' },
      body,
    });
    specs[metadata.name] = parseJson<AnyObject>(answer).spec;
  }
  return specs;
}

function firstDifference(a: unknown, b: unknown, path = ''): string | undefined {
  if (jsonEqual(a, b)) return undefined;
  if ((isObject(a) && isObject(b)) || (Array.isArray(a) && Array.isArray(b))) {
    const [left, right] = [a as JsonObject, b as JsonObject];
    const key = Object.keys({ ...left, ...right }).find((one) => !jsonEqual(own(left, one), own(right, one))) ?? '';
    return firstDifference(own(left, key), own(right, key), `${path}/${key}`);
  }
  return `${path} was ${stringifyJson(a)} and is ${stringifyJson(b)}`;
}

async function roundTrip(file: string, out: string): Promise<string | undefined> {
  await node(CLI, 'import', file, '--out', out);
  await writeFile(join(out, 'crds.yaml'), await node(CLI, 'crds', join(out, 'index.ts')));
  return firstDifference(await storedSpecs(file), await storedSpecs(join(out, 'crds.yaml')));
}

function report(subject: string, problem: string | undefined): void {
  console.log(problem === undefined ? `ok    ${subject}` : `FAIL  ${subject}: ${problem.trim().slice(0, 2000)}`);
  if (problem !== undefined) process.exitCode = 1;
}

const folder = resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? '.');
const names = (await readdir(folder).catch(() => [])).filter((name) => /\.(ya?ml|json)$/.test(name)).sort();
if (!process.argv[2] || names.length === 0) {
  console.error('Name a folder with YAML or JSON files in it: npm run round-trip -- FOLDER');
  process.exit(1);
}

const { transport } = await connect(await sharedControlPlane());
const project = await makeProject();
try {
  for (const name of names) report(name, await roundTrip(join(folder, name), join(project, name)).catch(messageOf));
  const tsc = node(join(ROOT, 'node_modules/typescript/bin/tsc'), '--project', project);
  report('type check', await tsc.then(() => undefined, messageOf));
} finally {
  transport.close();
  await rm(project, { recursive: true });
}
