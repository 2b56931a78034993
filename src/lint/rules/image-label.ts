import { advice, type Rule } from '../rule.js';

const UNLABELLED = advice('This link to an image has no label.', 'Say what the image shows, after the URL.');

export const imageLabel: Rule = {
  name: 'image-label',
  document({ links }, _site, report) {
    for (const link of links)
      if (link.label === null && /\.(png|jpe?g|gif|webp|svg|avif)$/i.test(link.href))
        report(UNLABELLED, link, { evidence: link.reference });
  },
};
