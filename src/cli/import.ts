import { join } from 'node:path';
import { importCrds } from '../crd/import/import-crds.js';
import { readCrds } from '../files/read-crds.js';
import { writeFiles } from '../files/write-files.js';

interface ImportOptions {
  out: string;
  external?: boolean;
  force?: boolean;
}

export default async function importFile(file: string, { out, external, force }: ImportOptions): Promise<void> {
  const { files, dropped } = importCrds(await readCrds(file), { external });
  await writeFiles(out, files, { overwrite: force });
  if (dropped.length > 0) {
    console.error(`warning: left out these keywords, which the API server ignores too: ${dropped.join(', ')}`);
  }
  for (const name of Object.keys(files)) console.log(`wrote ${join(out, name)}`);
}
