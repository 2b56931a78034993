import type { Command } from 'commander';

export function addLintCommands(_program: Command): void {}
