#!/usr/bin/env node
require(process.argv.length > 2 ? './cli.cjs' : './stdio.cjs');
