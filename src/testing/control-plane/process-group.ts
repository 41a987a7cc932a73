import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { join } from 'node:path';

/**
 * Cleans up after an owner that cannot, as when it is killed: the system then closes the owner's end of a pipe or a
 * socket. It is text, since plain `node` must run it however this module was compiled or bundled.
 */
const REAPER = `
const fs = require('node:fs');
const [folder, port] = process.argv.slice(1);
const lifeline = port ? require('node:net').connect(Number(port), '127.0.0.1') : process.stdin;
lifeline.resume().on('error', () => {}).on('close', () => {
  for (const file of fs.readdirSync(folder).filter((name) => name.endsWith('.pid'))) {
    try { process.kill(Number(fs.readFileSync(folder + '/' + file, 'utf8')) || NaN, 'SIGKILL'); } catch {}
  }
  fs.rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
});`;

// Detached, so that Ctrl-C reaches only the owner, which may still need the servers while it stops.
const DETACHED = { detached: true, windowsHide: true };

/** Programs that work in one folder. They and the folder outlive their owner by no more than a moment. */
export class ProcessGroup {
  private readonly children = new Map<string, ChildProcess>();
  private readonly reaper: ChildProcess;

  /** The owner is this process, or else the one that listens on the loopback port `lifeline`. */
  constructor(
    readonly folder: string,
    lifeline?: number,
  ) {
    const args = ['--input-type=commonjs', '--eval', REAPER, folder, String(lifeline ?? '')];
    const env = { ...process.env, NODE_OPTIONS: '' };
    this.reaper = spawn(process.execPath, args, { ...DETACHED, env, stdio: ['pipe', 'ignore', 'ignore'] });
    this.reaper.unref();
    (this.reaper.stdin as Socket).unref();
  }

  start(name: string, program: string, args: string[]): void {
    const log = openSync(join(this.folder, `${name}.log`), 'a');
    const child = spawn(program, args, { ...DETACHED, cwd: this.folder, stdio: ['ignore', log, log] });
    closeSync(log);
    const pidFile = join(this.folder, `${name}.pid`);
    if (child.pid) writeFileSync(pidFile, String(child.pid));
    // The system may give the number to another process.
    child.on('exit', () => rmSync(pidFile, { force: true }));
    child.on('error', (error) => writeFileSync(join(this.folder, `${name}.log`), error.message));
    child.unref();
    this.children.set(name, child);
  }

  pidOf(name: string): number | undefined {
    return this.children.get(name)?.pid;
  }

  /** Says which program has ended by itself, if any has, and with which last words. */
  casualty(): string | undefined {
    const [name] = [...this.children].find(([, child]) => hasEnded(child)) ?? [];
    return name && `${name} ended: ${this.lastWords(name)}`;
  }

  lastWords(name: string): string {
    const log = readFileSync(join(this.folder, `${name}.log`), 'utf8');
    return log.trim().split('\n').at(-1) ?? '';
  }

  async kill(name: string): Promise<void> {
    const child = this.children.get(name);
    this.children.delete(name);
    if (child) await kill(child);
  }

  async killAll(): Promise<void> {
    await Promise.all([...this.children.keys()].map((name) => this.kill(name)));
  }

  async dispose(): Promise<void> {
    await this.killAll();
    await rm(this.folder, { recursive: true, force: true, maxRetries: 10 });
    await kill(this.reaper);
  }
}

function hasEnded(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

/** Nothing here is worth saving, and kube-apiserver takes up to a minute to stop politely. */
async function kill(child: ChildProcess): Promise<void> {
  if (hasEnded(child)) return;
  child.ref();
  await new Promise((resolve) => child.once('close', resolve).kill('SIGKILL'));
}
