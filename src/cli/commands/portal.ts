import type { Command } from 'commander';

export function addPortalCommands(_program: Command): void {}
