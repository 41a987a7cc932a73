import { Operator } from 'kindsmith';
import { RedisController } from './redis.controller.js';

export default new Operator({ name: 'redis', controllers: [RedisController] });
