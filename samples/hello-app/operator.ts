import { Operator } from 'kindsmith';
import { HelloAppController } from './hello-app.controller.js';

export default new Operator({ name: 'hello-app', controllers: [HelloAppController] });
