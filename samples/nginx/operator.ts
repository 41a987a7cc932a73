import { Operator } from 'kindsmith';
import { NginxController } from './nginx.controller.js';

export default new Operator({ name: 'nginx', controllers: [NginxController] });
