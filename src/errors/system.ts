import { PorchlightError } from './error.js';

/** The `code` that Node or a driver put on an error, such as ENOENT; empty if there is none. */
export function systemCode(error: unknown): string {
  return error instanceof Object && 'code' in error && typeof error.code === 'string' ? error.code : '';
}

const FILE_FAULTS: Readonly<Record<string, readonly [cause: string, remedy: string]>> = {
  ENOENT: ['There is no such file or folder.', 'Check the path.'],
  ENOTDIR: ['Part of the path is a file, where a folder is needed.', 'Check the path.'],
  EISDIR: ['That is a folder, where a file is needed.', 'Name a file.'],
  EEXIST: ['A file of that name already exists.', 'Choose another name, or remove it first.'],
  EACCES: ['Permission was denied.', 'Check its owner and permissions.'],
  EPERM: ['Permission was denied.', 'Check its owner and permissions.'],
  EROFS: ['The file system is read-only.', 'Choose a place that can be written.'],
  ENOSPC: ['The disk is full.', 'Free some space and try again.'],
  ELOOP: ['Symbolic links there form a loop.', 'Remove or repoint the link.'],
};

/** Words a failed file operation for a person. */
export function fileError(cause: unknown, path: string): PorchlightError {
  if (cause instanceof PorchlightError) return cause;
  const code = systemCode(cause);
  const [message, nextStep] = FILE_FAULTS[code] ?? [`The file cannot be used (${code || 'unknown cause'}).`];
  return new PorchlightError('FILE_ERROR', message, { nextStep, location: path, cause });
}

/** Words a failed `listen` for a person. `flag` is the option that chooses the port. */
export function listenError(cause: unknown, host: string, port: number, flag: string): PorchlightError {
  const reasons: Record<string, readonly [string, string]> = {
    EADDRINUSE: ['another program uses that port', `Stop that program, or choose another port with ${flag}.`],
    EACCES: ['ports below 1024 need privileges', `Choose a higher port with ${flag}, or grant CAP_NET_BIND_SERVICE.`],
  };
  const [reason, nextStep] = reasons[systemCode(cause)] ?? ['this computer has no such address', 'Check --host.'];
  return new PorchlightError('PORT_UNAVAILABLE', `Cannot listen on ${host} port ${port}: ${reason}.`, {
    nextStep,
    cause,
  });
}
