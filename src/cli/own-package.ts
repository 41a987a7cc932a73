import { createRequire } from 'node:module';
import { dirname } from 'node:path';

type Versions = Record<string, string>;

const require = createRequire(import.meta.url);
const path = require.resolve('kindsmith/package.json');

/** The folder of the copy of Kindsmith that is running. */
export const ownFolder = dirname(path);

export const ownPackage = require(path) as {
  version: string;
  files: string[];
  engines: Versions;
  dependencies: Versions;
  peerDependencies: Versions;
  devDependencies: Versions;
};
