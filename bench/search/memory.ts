// Answers the queries on stdin from one library, and prints the most memory that it held, in bytes.
import { text } from 'node:stream/consumers';
import { viewFor } from '../../src/library/view.js';
import { openOurs } from './ours.js';

const { core } = openOurs(process.argv[2] ?? '');
let most = 0;
for (const query of (await text(process.stdin)).split('\n')) {
  viewFor(core, 'model').index.search(query);
  most = Math.max(most, process.memoryUsage.rss());
}
console.log(most);
