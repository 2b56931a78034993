export const SEARCH_SCHEMA = '';
