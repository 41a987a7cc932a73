import { Operator } from 'kindsmith';
import { MemcachedController } from './memcached.controller.js';
import { MemcachedConversion } from './memcached.conversion.js';
import { MemcachedWebhooks } from './memcached.webhooks.js';

export default new Operator({
  name: 'memcached',
  controllers: [MemcachedController],
  webhooks: [MemcachedWebhooks, MemcachedConversion],
});
