import { PorchlightError } from '../../errors/error.js';

export function invalidIndex(why: string, cause?: unknown): PorchlightError {
  return new PorchlightError('INVALID_INDEX', `${why} Nothing was changed.`, { cause });
}

export function tooLarge(limit: number, measured: 'as it is sent' | 'once unpacked'): PorchlightError {
  const message = `The self-index is larger than ${sizeOf(limit)} ${measured}. Nothing was changed.`;
  return new PorchlightError('INDEX_TOO_LARGE', message);
}

export function overQuota(room: number): PorchlightError {
  const message = `The self-index does not fit in the ${sizeOf(room)} that this library has left for it. Nothing was changed.`;
  return new PorchlightError('QUOTA_EXCEEDED', message);
}

function sizeOf(bytes: number): string {
  if (bytes >= 2 ** 30 && bytes % 2 ** 30 === 0) return `${bytes / 2 ** 30} GiB`;
  return bytes >= 2 ** 20 ? `${Math.floor(bytes / 2 ** 20)} MiB` : `${bytes} bytes`;
}
