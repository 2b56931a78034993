import { type Cases, withPage } from '../linting.js';

const line = 'and the heap was dry in the middle and full of worms at the edges so';

export const cases: Cases = {
  fails: { 'wrapped prose': [withPage(line, line, line, 'we watered it.'), 'advice:2', 'broken into lines'] },
  passes: { verse: withPage('so much depends', 'upon the rain', 'that fills the', 'water butt') },
};
