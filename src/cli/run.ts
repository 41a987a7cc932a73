import { startOptionsOf, type RunFlags } from '../operator/flags.js';
import { runProcess } from '../operator/run.js';
import { loadEntry } from './load-entry.js';

export default async function run(entry: string, flags: RunFlags): Promise<void> {
  await runProcess(await loadEntry(entry), startOptionsOf(flags));
}
