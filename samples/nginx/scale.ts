// The typed client and the cache alone: scales an Nginx, and follows its status until the operator has seen the change.
// Usage: node --import @oxc-node/core/register samples/nginx/scale.ts NAME REPLICAS
import { Informer, KubeClient } from 'kindsmith';
import { Nginx } from './nginx.js';

const [name = 'front', replicas = '3'] = process.argv.slice(2);
const client = await KubeClient.connect();
const cache = new Informer(client, Nginx, { namespaces: [client.namespace] });
const { metadata } = await client.patch(Nginx, name, { spec: { replicas: Number(replicas) } });

cache.onChange((key) => {
  const nginx = cache.get(key);
  if (nginx?.metadata.name !== name || (nginx.status.observedGeneration ?? 0) < metadata.generation!) return;
  console.log(`${key}: ${nginx.status.message}`);
  cache.stop();
  client.close();
});
await cache.start();
