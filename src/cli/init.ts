import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { InputError } from '../../lib/input-error.js';
import { writeFiles } from '../files/write-files.js';
import { DOMAIN } from '../model/resource-names.js';
import { refuseToOverwrite } from '../scaffold/add-files.js';
import { packInto, projectFiles, VENDORED } from '../scaffold/project.js';

export default async function init(folder: string, options: { domain: string; name?: string }): Promise<void> {
  const { domain, name = nameAfter(folder) } = options;
  if (!DOMAIN.test(domain)) {
    throw new InputError(`--domain ${JSON.stringify(domain)}: use a domain in lower case, such as example.com.`);
  }
  if (!/^[a-z]([-a-z\d]{0,38}[a-z\d])?$/.test(name)) {
    throw new InputError(
      `${JSON.stringify(name)} cannot name an operator. Pass --name with up to 40 lower-case letters, digits and dashes, starting with a letter.`,
    );
  }

  const files = projectFiles(name, domain);
  // A new repository often has these two, and the project works without ours.
  for (const optional of ['README.md', '.gitignore']) if (existsSync(join(folder, optional))) delete files[optional];
  refuseToOverwrite(
    [...Object.keys(files), VENDORED].map((file) => join(folder, file)),
    'Choose another folder.',
  );
  await writeFiles(folder, files);
  await packInto(folder);

  console.error(`Created ${name} in ${folder}. Next, in that folder:
  npm install
  npx kindsmith create api --group apps --version v1 --kind WebApp`);
}

function nameAfter(folder: string): string {
  const words = basename(resolve(folder))
    .toLowerCase()
    .match(/[a-z\d]+/g);
  return words?.join('-') ?? '';
}
