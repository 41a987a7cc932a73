// Runs before the tests, so that no test spends its time limit on a download.
import { messageOf } from '../../lib/input-error.js';
import { findProgram, PROGRAMS } from './programs.js';

for (const name of Object.keys(PROGRAMS)) {
  // The tests that need it will fail, and the rest can still run.
  await findProgram(name).catch((error) => console.error(messageOf(error)));
}
