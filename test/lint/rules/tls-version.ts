import { type Cases, onCapsule } from '../linting.js';

export const cases: Cases = {
  fails: { 'TLS 1.2': [onCapsule({}, { server: { maxVersion: 'TLSv1.2' } }), 'advice', '1.2'] },
  passes: { 'TLS 1.3': onCapsule({}) },
};
