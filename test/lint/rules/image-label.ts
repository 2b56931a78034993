import { type Cases, withPage } from '../linting.js';

export const cases: Cases = {
  fails: { 'an image with no label': [withPage('=> cat.JPG'), 'advice:2', 'no label'] },
  passes: { 'one with a label': withPage('=> cat.jpg A cat', '=> a.gmi') },
};
