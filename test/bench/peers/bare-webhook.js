// Allows everything, with no framework: what any webhook in Node costs.
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';

const server = createServer({ cert: process.env.CERT, key: process.env.KEY }, async (request, response) => {
  const { apiVersion, kind, request: review } = await json(request);
  response.end(JSON.stringify({ apiVersion, kind, response: { uid: review.uid, allowed: true } }));
});
server.listen(0, '127.0.0.1', () => console.log(`https://127.0.0.1:${server.address().port}`));
