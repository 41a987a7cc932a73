/**
 * What surrounds the bundle. It has neither `import` nor a free `require`, so the file runs under any name, whatever
 * package.json lies above it.
 *
 * Node applies a source map only under a flag, and then parses it at start-up. This reads the map at the end of the
 * file when the first stack is printed. Lines of libraries have no entry there, and stay as they are.
 */
export const PRELUDE = String.raw`#!/usr/bin/env node
(async function () {
'use strict';
const __filename = process.getBuiltinModule('fs').realpathSync(process.argv[1]);
const __dirname = process.getBuiltinModule('path').dirname(__filename);
const __url = process.getBuiltinModule('url').pathToFileURL(__filename).href;
const require = process.getBuiltinModule('module').createRequire(__filename);
{
  let map;
  const readMap = () => {
    const text = require('fs').readFileSync(__filename, 'latin1');
    return new (require('module').SourceMap)(JSON.parse(Buffer.from(text.slice(text.lastIndexOf(',') + 1), 'base64')));
  };
  const place = (site) => {
    const [file, line, column] = [site.getFileName(), site.getLineNumber(), site.getColumnNumber()];
    if (file !== __filename && file !== __url) return site;
    try {
      const entry = (map ??= readMap()).findEntry(line - 1, column - 1);
      if (entry.generatedLine !== line - 1) return site;
      const source = [entry.originalSource, entry.originalLine + 1, entry.originalColumn + 1].join(':');
      return String(site).replace([file, line, column].join(':'), () => source);
    } catch {
      return site;
    }
  };
  const nodes = Error.prepareStackTrace;
  Error.prepareStackTrace = (error, sites) =>
    [nodes?.(error, []) ?? Error.prototype.toString.call(error), ...sites.map(place)].join('\n    at ');
}
await (async function () {`;

export const POSTLUDE = '})();\n})();';
