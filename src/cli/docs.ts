import { referenceOf } from '../crd/reference/reference.js';
import { loadEntry } from './load-entry.js';

export default async function docs(entry: string): Promise<void> {
  const { name, model } = await loadEntry(entry);
  process.stdout.write(referenceOf(name, model.crds));
}
