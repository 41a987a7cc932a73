import { toYaml } from '../files/yaml.js';
import { loadEntry } from './load-entry.js';

export default async function crds(entry: string): Promise<void> {
  const operator = await loadEntry(entry);
  process.stdout.write(toYaml(...operator.crds()));
}
