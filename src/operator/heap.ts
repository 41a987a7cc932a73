import { setFlagsFromString } from 'node:v8';

/**
 * V8 sizes its heap by the machine, and lets it grow to several times what is in use. An operator's memory is what its
 * pod must reserve, so these trade a little CPU for about a third of it. Whoever passes V8 a heap flag gets neither.
 */
export function keepHeapSmall(): void {
  if (/semi[-_]space|heap[-_]growing/.test([...process.execArgv, process.env.NODE_OPTIONS].join())) return;
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=30');
}
