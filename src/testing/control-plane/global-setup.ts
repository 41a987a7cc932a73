// Imports nothing of ours: jest loads a global set-up outside the module system that it gives to tests.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';

/**
 * Makes all the files of a jest or vitest run share one control plane. It starts when a test first needs it, and ends
 * with the run.
 *
 * @example
 * export default { globalSetup: 'kindsmith/testing/global-setup' }; // jest.config.js
 */
export default async function shareControlPlane(): Promise<void> {
  // Whoever starts the control plane ties it to this port, which closes however the run ends.
  const lifeline = createServer((socket) => socket.on('error', () => {}).unref());
  await once(lifeline.listen(0, '127.0.0.1').unref(), 'listening');
  process.env.KINDSMITH_TEST_RUN ??= `${randomUUID()}:${(lifeline.address() as AddressInfo).port}`;
}
