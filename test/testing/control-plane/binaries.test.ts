import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { create } from 'tar';
import { findBinaries, NoBinariesError } from '../../../src/testing/control-plane/binaries.js';
import { scratchFolder } from '../../support/scratch.js';

const platform = `${process.platform.replace('win32', 'windows')}-${process.arch.replace('x64', 'amd64')}`;
const ARCHIVE = `envtest-v1.34.1-${platform}.tar.gz`;
const programs = (folder, text) => ({ [`${folder}/etcd`]: text, [`${folder}/kube-apiserver`]: text });

describe('finding etcd and kube-apiserver', () => {
  const original = process.env;
  let server, url, archive, served, requests, cache, said;
  const find = () => findBinaries((line) => said.push(line));
  const source = async () => readFileSync(join(await find(), 'etcd'), 'utf8');
  const index = (hash) =>
    `releases:\n  v1.34.1:\n    ${ARCHIVE}:\n      hash: ${hash}\n      selfLink: ${url}/archive\n`;

  function micromamba(script) {
    process.env.PATH = scratchFolder({ micromamba: `#!${process.execPath}\n${script}` });
    chmodSync(join(process.env.PATH, 'micromamba'), 0o755);
  }

  beforeAll(async () => {
    const cwd = scratchFolder(programs('controller-tools/envtest', 'envtest'));
    archive = await buffer(create({ cwd, gzip: true }, ['controller-tools']));
    server = createServer((request, response) => {
      requests.push(request.url);
      response.statusCode = served[request.url] ? 200 : 404;
      response.end(served[request.url]);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    url = `http://127.0.0.1:${server.address().port}`;
  });

  beforeEach(() => {
    [requests, said, cache] = [[], [], scratchFolder()];
    served = { '/index': index(createHash('sha512').update(archive).digest('hex')), '/archive': archive };
    process.env = { XDG_CACHE_HOME: cache, PATH: '', KINDSMITH_ENVTEST_INDEX: `${url}/index` };
  });

  afterEach(() => (process.env = original));
  afterAll(() => server.close().closeAllConnections());

  it('takes KUBEBUILDER_ASSETS before the cache', async () => {
    await find();
    process.env.KUBEBUILDER_ASSETS = scratchFolder(programs('.', 'assets'));
    expect(await source()).toBe('assets');
  });

  it('refuses a KUBEBUILDER_ASSETS that lacks a program, instead of using another version', async () => {
    process.env.KUBEBUILDER_ASSETS = scratchFolder({ etcd: '' });
    await expect(find()).rejects.toThrow(/KUBEBUILDER_ASSETS is .* no kube-apiserver/);
    expect(requests).toEqual([]);
  });

  it('takes conda-forge before envtest when micromamba is on the PATH', async () => {
    micromamba(`const fs = require('fs'), bin = process.argv[process.argv.indexOf('--prefix') + 1] + '/bin/';
      fs.mkdirSync(bin, { recursive: true });
      for (const name of ['etcd', 'kube-apiserver']) fs.writeFileSync(bin + name, process.argv.join(' '));`);
    expect(await source()).toContain('--override-channels --channel conda-forge kubernetes-server=1.34');
    expect(requests).toEqual([]);
  });

  it('goes on to envtest when micromamba fails', async () => {
    micromamba('process.exit(1)');
    expect(await source()).toBe('envtest');
  });

  it('downloads the archive once, showing progress', async () => {
    expect(await source()).toBe('envtest');
    expect(await source()).toBe('envtest');
    expect(requests).toEqual(['/index', '/archive']);
    expect(said).toContain(`Downloading ${ARCHIVE}: 100%`);
  });

  it('lets two installations run at once', async () => {
    expect(await Promise.all([source(), source()])).toEqual(['envtest', 'envtest']);
    expect(readdirSync(join(cache, 'kindsmith'))).toHaveLength(1);
  });

  it.each([
    ['a wrong checksum', () => (served['/index'] = index('abc')), /checksum/],
    ['a missing archive', () => delete served['/archive'], /archive answered 404/],
  ])('keeps nothing after %s', async (_, spoil, cause) => {
    spoil();
    await expect(find()).rejects.toThrow(cause);
    expect(readdirSync(join(cache, 'kindsmith'))).toEqual([]);
  });

  it('names every source that failed, and the way out, in one line', async () => {
    micromamba('console.error("no such package"); process.exit(1)');
    served['/index'] = 'releases: {}';
    const error = await find().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(NoBinariesError);
    expect(error.message).toMatch(/^.*conda-forge: no such package; envtest: .* does not list .*KUBEBUILDER_ASSETS.*$/);
  });
});
