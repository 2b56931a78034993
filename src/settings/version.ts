/** A test keeps this equal to package.json, which start-up then need not read. */
export const VERSION = '0.3.0';
