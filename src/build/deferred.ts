import type { Plugin } from 'rolldown';

/** client-node's `KubeConfig` with its ways to log in, and our reader of patterns. */
const IMPORTERS = /client-node[\\/]dist[\\/](config|\w+_auth)\.js$|[\\/]dist[\\/]src[\\/]schema[\\/]pattern\.js$/;
const SELDOM_USED = ['undici', './gen/index.js', 'socks', 'socks-proxy-agent', 'openid-client', 're2js'];
const IMPORT = /^import (?:\* as (\w+)|\{([\w\s,]+)\}) from '(.+)';/gm;

/**
 * Has libraries that most operators never call run at their first use, by `import defer`. An import that this does not
 * recognise stays as it is, and only costs its time at start-up.
 */
export const deferredLibraries: Plugin = {
  name: 'deferred-libraries',
  transform: {
    filter: { id: IMPORTERS },
    handler(source) {
      const uses: [RegExp, string][] = [];
      const imports = source.replace(IMPORT, (line, whole: string | undefined, names = '', from: string) => {
        if (!SELDOM_USED.includes(from)) return line;
        const namespace = whole ?? from.replace(/\W/g, '_');
        for (const [, name, local = name] of (names as string).matchAll(/(\w+)(?: as (\w+))?/g))
          uses.push([new RegExp(`(?<![.\\w])${local}\\b`, 'g'), `${namespace}.${name}`]);
        return `import defer * as ${namespace} from '${from}';`;
      });
      return { code: uses.reduce((code, [name, member]) => code.replace(name, member), imports), map: null };
    },
  },
};
