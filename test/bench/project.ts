import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CLI, outputOf, ROOT, run } from '../support/run.js';
import type { Trial } from './scenario.js';

export const BENCH = join(ROOT, 'test/bench');
export { CLI };

/** A user's project, which holds a copy of operators/ and of the samples, and has this build of kindsmith installed. */
export const PROJECT = mkdtempSync(join(tmpdir(), 'kindsmith-bench-'));
process.on('exit', () => rmSync(PROJECT, { recursive: true, force: true }));
cpSync(join(BENCH, 'operators'), PROJECT, { recursive: true });
cpSync(join(ROOT, 'samples'), PROJECT, { recursive: true });
writeFileSync(join(PROJECT, 'package.json'), JSON.stringify({ type: 'module' }));
writeFileSync(
  join(PROJECT, 'tsconfig.json'),
  JSON.stringify({ compilerOptions: { target: 'es2026', experimentalDecorators: true, emitDecoratorMetadata: true } }),
);
mkdirSync(join(PROJECT, 'node_modules'));
symlinkSync(ROOT, join(PROJECT, 'node_modules/kindsmith'));
for (const name of ['@oxc-node', 'class-transformer', 'class-validator', 'tsyringe']) {
  symlinkSync(join(ROOT, 'node_modules', name), join(PROJECT, 'node_modules', name));
}

/** Runs a program to its end and gives its standard output. */
export function execute([program, ...args]: string[], env = {}, cwd = PROJECT): Promise<string> {
  return outputOf(run(program!, args, { env, cwd }));
}

/** Runs Node in the project. An operator whose shape depends on the trial's size finds that in `BENCH_SIZE`. */
export function node(trial: Trial, ...args: string[]): Promise<string> {
  return execute([process.execPath, ...trial.nodeFlags, ...args], { BENCH_SIZE: String(trial.size) });
}

/** The command that runs operators/ENTRY as `kindsmith build` bundles it, without election as the peers have none. */
export async function built(entry: string, nodeFlags: string[] = []): Promise<string[]> {
  const bundle = join(PROJECT, 'dist', entry.replace(/ts$/, 'mjs'));
  if (!existsSync(bundle)) await execute([process.execPath, CLI, 'build', entry, '--out', bundle]);
  return [process.execPath, ...nodeFlags, bundle, '--no-leader-elect'];
}
