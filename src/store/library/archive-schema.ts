export const ARCHIVE_SCHEMA = '';
