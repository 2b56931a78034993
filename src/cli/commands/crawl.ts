import type { Command } from 'commander';

export function addCrawlCommands(_program: Command): void {}
