import { expect, test } from 'vitest';
import { actionPrefix, isActionLink, isPagingLink, isPlainLink } from '../../src/formats/action-link.js';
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
  ['/deletePost/5', '/deletePost'],
  ['/unFollow/ash', '/unFollow'],
  ['/app/plant/Water/', '/app/plant/Water/'],
  ['/account/Sign-Out/', '/account/Sign-Out'],
  ['/vote/12/3f9a77c01b', '/vote'],
  ['/ash/follow', '/ash/follow'],
  ['/follow/u/ash', '/follow'],
  ['/ash/9f86d081884c7d65/flag', '/ash/'],
  ['/app/plant/water', '/app/plant/water'],
  ['/app/badges/equip/3', '/app/badges/equip'],
  ['/unreact/12', '/unreact'],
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

test.each([
  ['/notif/clear', true],
  ['/app/pond/tribute/red', true],
  ['/settings/toggle-ansi', true],
  ['/mark-all-read', true],
  ['/delete/notes.txt', true],
  ['/lock/12', true],
  ['/markAllRead', true],
  ['/account/deactivate', true],
  ['/unpublish/4', true],
  ['/post/5/hide', true],
  ['/poll/3/choose/2', true],
  ['/archive/2023', false],
  ['/share/recipes', false],
  ['/app/plant', false],
  ['/app/message-board/2', false],
  ['/s/Gemini/26031', false],
  ['/u/mark-twain', false],
  ['/likes', false],
  ['/water/notes.gmi', false],
  ['/2020/11/03/vote', false],
])('whether %s acts for a visitor who is signed in', (path, expected) => {
  expect([isActionLink(at(path)), isActionLink(at(path), { isSignedIn: true })]).toEqual([false, expected]);
});

test.each([
  ['/', '/?2', 'Next page', true],
  ['/', '/feed?page=2', '', true],
  ['/', '/feed?2', 'Older posts', true],
  ['/post', '/post?page=2', '2', true],
  ['/s/Figs?2', '/s/Figs?1', '«', true],
  ['/log', '/log?c=9f86d0', 'More', true],
  ['/search?q=pears', '/search?q=pears&page=2', '', true],
  ['/search?pears', '/search/2?pears', 'Next page', true],
  ['/', '/log?before=2026-03-05', 'Older', true],
  ['/b', '/b?4', 'Следующая страница', true],
  ['/b', '/b?seite=4', 'Nächste', true],
  ['/b', '/b?4', '次のページ', true],
  ['/b', '/b?4', '➡️', true],
  ['/b', '/donate?100', 'Read more', false],
  ['/', '/game?start=2', 'Play', false],
  ['/', '/?after=all-I-am-a-fool', 'Older', false],
  ['/poll', '/poll?2', 'Damsons', false],
  ['/', '/?hello', 'Next page', false],
  ['/', '/?page=2&text=hello', 'Next page', false],
  ['/', '/post?2', 'Next page', false],
  ['/', '/vote?2', 'Next page', false],
  ['/thread/7', '/comment/7?1', 'More', false],
  ['/', '/guestbook/?page=2', '', false],
  ['/post/7', '/post/7?page=2', '', true],
  ['/search?pears', '/wall?pears', 'Next page', false],
  ['/wall?hello', '/wall?hello', 'Once more', false],
])('whether on %s the link %s, labelled "%s", only turns the page', (from, link, label, expected) => {
  expect(isPagingLink(at(link), label, at(from))).toBe(expected);
});
