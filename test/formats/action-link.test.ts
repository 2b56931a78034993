import { expect, test } from 'vitest';
import { actionPrefix, isActionLink, isPlainLink } from '../../src/formats/action-link.js';
import { parseUrl } from '../../src/formats/url.js';

const at = (path: string) => parseUrl(path.startsWith('/') ? `gemini://h${path}` : `gopher://h/${path}`);

test.each([
  ['/post/12/like', '/post/'],
  ['/post/12/like/', '/post/'],
  ['/12/like', '/12/like'],
  ['/delete/5', '/delete'],
  ['/delete/my-post', '/delete'],
  ['/delete-comment/5', '/delete-comment'],
  ['/logout', '/logout'],
  ['/account/Sign-Out/', '/account/Sign-Out'],
  ['/vote/12/3f9a77c01b', '/vote'],
  ['/ash/follow', '/ash/follow'],
  ['/follow/u/ash', '/follow'],
  ['/ash/9f86d081884c7d65/flag', '/ash/'],
  ['/app/plant/water', '/app/plant/water'],
  ['/edit?12', '/edit'],
  ['/cgi-bin/clear.py', '/cgi-bin/clear.py'],
  ['/page.gmi?id=3&action=delete', '/page.gmi?'],
  ['/?logout', '/?'],
  ['1/poll.cgi?vote=2', '/poll.cgi?'],
  ['0/post/12/like', '/post/'],
])('%s acts', (path, prefix) => {
  expect(actionPrefix(at(path))).toBe(prefix);
});

test.each([
  '/things-i-like.gmi',
  '/things-i-like',
  '/12/like-a-rolling-stone',
  '/how-to-delete-files/',
  '/vote.gmi',
  '/delete/notes.txt',
  '/like/',
  '/2020/11/03/vote',
  '/recipes/water',
  '/post/12',
  '/log?2',
  '/search?like',
  '1/software/edit',
  '1/phlog/vote',
])('%s does not act', (path) => {
  expect(isActionLink(at(path))).toBe(false);
});

test.each([
  ['/post', 'Posts', true],
  ['/log/?atom', 'Feed', true],
  ['/server.gmi', 'Write your own server', true],
  ['/post', 'Post a comment', false],
  ['/s', 'Site search', false],
  ['/log/search', '', false],
  ['/log?pears', '', false],
  ['/cgi-bin/log', '', false],
  ['/logout', '', false],
  ['7/log', '', false],
])('whether %s, labelled "%s", may be opened on a guess', (path, label, expected) => {
  expect(isPlainLink(at(path), label)).toBe(expected);
});
