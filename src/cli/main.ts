import { systemCode } from '../errors/system.js';
import { runProgram } from './program.js';

// A reader that has seen enough, such as `head`, is no fault.
process.stdout.on('error', (error) => {
  if (systemCode(error) !== 'EPIPE') throw error;
  process.exit();
});

void runProgram(process.argv.slice(2));
