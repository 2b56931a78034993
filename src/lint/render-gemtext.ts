import { cleanBody, cleanLine } from '../formats/clean-text.js';
import { FENCE } from '../formats/gemtext.js';
import { tryParseUrl } from '../formats/url.js';
import type { Finding, LintReport } from './report.js';
import {
  accessInWords,
  CACHE_REMINDER,
  noticesInWords,
  omissionInWords,
  otherPlaces,
  placeInWords,
  robotInWords,
  robotsCaveat,
  summaryInWords,
} from './wording.js';

/** The report as a gemtext page. The site's own words never start a line, so they cannot become a link or a heading. */
export function reportAsGemtext(report: LintReport): string {
  const { target, findings, robots, corrected_robots_txt: corrected, not_checked: omissions } = report;
  const access = robots.map((row) => `* ${robotInWords(row.robot)}: ${accessInWords(row)}`);
  const sections = [
    [`# Lint report for ${target}`, '', ...noticesInWords(report), summaryInWords(report)],
    ...findings.map(findingLines),
    robots.length > 0 ? ['## What robots may do', '', ...access, ...robotsCaveat(report)] : [],
    corrected
      ? ['## A corrected robots.txt', '', `${FENCE}robots.txt`, ...fenced(corrected), FENCE, CACHE_REMINDER]
      : [],
    omissions.length > 0
      ? ['## Not checked', '', ...omissions.map((omission) => `* ${omissionInWords(omission)}`)]
      : [],
  ];
  const written = sections.filter((lines) => lines.length > 0).map((lines) => lines.map(cleanLine).join('\n'));
  return `${written.join('\n\n')}\n`;
}

function findingLines(finding: Finding): string[] {
  const { severity, rule, url, message, fix, evidence, replacement, cause } = finding;
  const link = tryParseUrl(url);
  const others = otherPlaces(finding);
  return [
    `### ${severity}: ${rule}`,
    link ? `=> ${link.href} ${placeInWords(finding)}` : `In ${placeInWords(finding)}`,
    message,
    ...(evidence ? [`> ${evidence}`] : []),
    ...(cause ? [`* Cause: ${cause}`] : []),
    `* Fix: ${fix}`,
    ...(replacement ? [`* Write: ${replacement}`] : []),
    ...(others ? [`* ${others}`] : []),
  ];
}

function fenced(text: string): string[] {
  const lines = cleanBody(text).trimEnd().split('\n');
  return lines.map((line) => (line.startsWith(FENCE) ? ` ${line}` : line));
}
