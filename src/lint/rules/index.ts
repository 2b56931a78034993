import type { Rule } from '../rule.js';
import { addressFamily } from './address-family.js';
import { agateMeta } from './agate-meta.js';
import { brokenLink } from './broken-link.js';
import { certificate } from './certificate.js';
import { charset } from './charset.js';
import { closeNotify } from './close-notify.js';
import { directorySlash } from './directory-slash.js';
import { exposedEndpoint } from './exposed-endpoint.js';
import { feedInvalid } from './feed-invalid.js';
import { gemtextMarkup } from './gemtext-markup.js';
import { gemtextPreformatted } from './gemtext-preformatted.js';
import { gemtextTitle } from './gemtext-title.js';
import { gemtextWrapping } from './gemtext-wrapping.js';
import { gopherCaps } from './gopher-caps.js';
import { gopherFraming } from './gopher-framing.js';
import { gopherItemType } from './gopher-item-type.js';
import { gopherMenu } from './gopher-menu.js';
import { gophermap } from './gophermap.js';
import { imageLabel } from './image-label.js';
import { infiniteLinks } from './infinite-links.js';
import { linkHost } from './link-host.js';
import { linkRedirect } from './link-redirect.js';
import { linkSyntax } from './link-syntax.js';
import { mediaType } from './media-type.js';
import { missingPage } from './missing-page.js';
import { orphanPage } from './orphan-page.js';
import { responseHeader } from './response-header.js';
import { responseSize } from './response-size.js';
import { robotsBarsAll } from './robots-bars-all.js';
import { robotsLocation } from './robots-location.js';
import { robotsMimeType } from './robots-mime-type.js';
import { robotsMissing } from './robots-missing.js';
import { robotsSyntax } from './robots-syntax.js';
import { robotsTrailingSlash } from './robots-trailing-slash.js';
import { robotsTransport } from './robots-transport.js';
import { robotsUnmatched } from './robots-unmatched.js';
import { securityTxt } from './security-txt.js';
import { selfIndex } from './self-index.js';
import { serverConformance } from './server-conformance.js';
import { tlsVersion } from './tls-version.js';
import { unreadableFile } from './unreadable-file.js';

/** In the order of docs/lint-rules.md. */
export const RULES: readonly Rule[] = [
  robotsMissing,
  robotsMimeType,
  robotsTransport,
  robotsLocation,
  robotsSyntax,
  robotsTrailingSlash,
  robotsUnmatched,
  robotsBarsAll,
  exposedEndpoint,
  infiniteLinks,
  missingPage,
  securityTxt,
  feedInvalid,
  selfIndex,
  agateMeta,
  brokenLink,
  linkSyntax,
  linkHost,
  linkRedirect,
  directorySlash,
  imageLabel,
  orphanPage,
  unreadableFile,
  certificate,
  tlsVersion,
  closeNotify,
  responseHeader,
  responseSize,
  mediaType,
  charset,
  addressFamily,
  serverConformance,
  gemtextTitle,
  gemtextPreformatted,
  gemtextMarkup,
  gemtextWrapping,
  gopherMenu,
  gopherFraming,
  gopherItemType,
  gopherCaps,
  gophermap,
];
