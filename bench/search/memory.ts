// Answers the queries on stdin from one library, and prints the most memory that it held, in bytes.
import { text } from 'node:stream/consumers';
import { openOurs } from './ours.js';

const { searcher } = openOurs(process.argv[2] ?? '');
let most = 0;
for (const query of (await text(process.stdin)).split('\n')) {
  searcher.search(query, { audience: 'model' });
  most = Math.max(most, process.memoryUsage.rss());
}
console.log(most);
