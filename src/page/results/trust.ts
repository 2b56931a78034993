import * as z from 'zod';
import { requestInfo } from './common.js';

const endpoint = { host: z.string(), port: z.number() };
const outcome = { changed: z.boolean(), message: z.string(), request_info: requestInfo };

export const trustListResult = z.object({
  kind: z.literal('trust_list'),
  entries: z.array(
    z.object({
      ...endpoint,
      fingerprint: z.string().describe('SHA-256 of the certificate, in hex'),
      first_seen: z.string(),
      last_seen: z.string(),
      expires: z.string().nullable(),
      expired: z.boolean(),
    }),
  ),
  total: z.number(),
  next_offset: z.number().nullable(),
  request_info: requestInfo,
});

export const trustUpdateResult = z.object({
  kind: z.literal('trust_update'),
  action: z.enum(['remove', 'pin']),
  ...endpoint,
  ...outcome,
});

export const identityListResult = z.object({
  kind: z.literal('client_cert_list'),
  entries: z.array(
    z.object({
      url: z.string().describe('The identity is sent to this URL and those below it'),
      ...endpoint,
      path: z.string(),
      name: z.string().nullable(),
      fingerprint: z.string(),
      not_before: z.string(),
      not_after: z.string(),
      expired: z.boolean(),
    }),
  ),
  total: z.number(),
  next_offset: z.number().nullable(),
  request_info: requestInfo,
});

export const identityUpdateResult = z.object({
  kind: z.literal('client_cert_update'),
  action: z.enum(['create', 'use', 'remove']),
  ...endpoint,
  path: z.string(),
  name: z.string().nullable(),
  fingerprint: z.string().nullable(),
  expires: z.string().nullable(),
  ...outcome,
});

export type TrustListResult = z.infer<typeof trustListResult>;
export type TrustUpdateResult = z.infer<typeof trustUpdateResult>;
export type IdentityListResult = z.infer<typeof identityListResult>;
export type IdentityUpdateResult = z.infer<typeof identityUpdateResult>;
