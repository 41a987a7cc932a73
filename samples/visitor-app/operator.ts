import { Operator } from 'kindsmith';
import { VisitorAppController } from './visitor-app.controller.js';

export default new Operator({ name: 'visitor-app', controllers: [VisitorAppController] });
