import { parseAddress } from '../../lib/http/listen.js';
import { silentLogger } from '../../lib/logger.js';
import { serveProbes } from '../../src/operator/probes.js';

describe('the probes', () => {
  it('are healthy from the start, and ready when the operator is', async () => {
    let ready = false;
    const probes = await serveProbes('127.0.0.1:0', () => ready, silentLogger);
    const codes = (...paths) =>
      Promise.all(paths.map(async (path) => (await fetch(`http://127.0.0.1:${probes.port}${path}`)).status));
    expect(await codes('/healthz', '/readyz', '/')).toEqual([200, 503, 404]);
    ready = true;
    expect(await codes('/readyz?verbose')).toEqual([200]);
    await probes.close();
  });

  it('name the flag when their port is taken', async () => {
    const first = await serveProbes('127.0.0.1:0', () => true, silentLogger);
    const second = serveProbes(`127.0.0.1:${first.port}`, () => true, silentLogger);
    await expect(second).rejects.toThrow(/^Cannot listen on .*EADDRINUSE.*--health-address\.$/);
    await first.close();
  });
});

describe('an address', () => {
  it.each([
    [':8081', undefined],
    ['localhost:8081', 'localhost'],
    ['[::1]:8081', '::1'],
  ])('may be %s', (text, host) => {
    expect(parseAddress(text, '--flag')).toEqual({ host, port: 8081 });
  });

  it.each(['8081', '', 'localhost', ':99999', 'http://localhost:8081', '::1:8081'])('may not be %p', (text) => {
    expect(() => parseAddress(text, '--flag')).toThrow(/^--flag: .* is not an address/);
  });
});
