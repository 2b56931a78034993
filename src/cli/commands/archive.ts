import type { Command } from 'commander';

export function addArchiveCommands(_program: Command): void {}
