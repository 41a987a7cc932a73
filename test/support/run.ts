import { spawn, type ChildProcess } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = fileURLToPath(new URL('../../dist/src/cli/main.js', import.meta.url));
export const TSC = fileURLToPath(new URL('../../node_modules/typescript/bin/tsc', import.meta.url));

export interface RunOptions {
  cwd?: string;
  /** Added to this process's own. `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** Standard input. */
  input?: string;
}

export interface Result {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** A program that may still be running. `stdout` and `stderr` grow as it writes. */
export interface Running {
  child: ChildProcess;
  stdout: string;
  stderr: string;
  ended: Promise<Result>;
}

export function start(program: string, args: string[], { cwd = ROOT, env, input }: RunOptions = {}): Running {
  // No test may fall back on the cluster of whoever runs it.
  const safe = { KUBECONFIG: `${ROOT}no-such-kubeconfig`, KUBERNETES_SERVICE_HOST: undefined };
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, ...safe, FORCE_COLOR: undefined, NO_COLOR: '1', ...env },
  });
  const ended = new Promise<Result>((resolve, reject) => {
    child.on('error', reject).on('close', (code) => resolve({ code, stdout: running.stdout, stderr: running.stderr }));
  });
  const running = { child, stdout: '', stderr: '', ended };
  child.stdout.setEncoding('utf8').on('data', (text) => (running.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (running.stderr += text));
  // A program may end without reading its input.
  child.stdin.on('error', () => {}).end(input);
  return running;
}

/** Runs a program to its end. A failure is a result too. */
export function run(program: string, args: string[], options?: RunOptions): Promise<Result> {
  return start(program, args, options).ended;
}

/** The standard output of a program that must succeed. */
export async function outputOf(result: Promise<Result>): Promise<string> {
  const { code, stdout, stderr } = await result;
  if (code !== 0) throw new Error(`Exit code ${code}\n${stderr}${stdout}`);
  return stdout;
}

/** Starts the built `kindsmith`, for a command that goes on running. */
export function startCli(args: string[], options?: RunOptions): Running {
  return start(process.execPath, [CLI, ...args], options);
}

/** Runs the built `kindsmith` to its end. */
export function runCli(args: string[], options?: RunOptions): Promise<Result> {
  return startCli(args, options).ended;
}
