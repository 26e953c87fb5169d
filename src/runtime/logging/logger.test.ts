import { expect, test } from 'vitest';
import { createLogger } from './logger.ts';

function capture(format: 'json' | 'text') {
  const lines: string[] = [];
  return { lines, log: createLogger({ format, stream: { write: (line) => lines.push(line) } }) };
}

test('a line holds the time, level, message and fields, as JSON or as text', () => {
  const [json, text] = [capture('json'), capture('text')];
  for (const { log } of [json, text]) log.child({ controller: 'widget' }).warn({ why: 'too big', size: 3 }, 'Refused');

  expect(JSON.parse(json.lines[0]!)).toEqual({
    time: expect.stringMatching(/^\d{4}-.*Z$/),
    level: 'warn',
    msg: 'Refused',
    controller: 'widget',
    why: 'too big',
    size: 3,
  });
  expect(text.lines[0]).toMatch(/^\S+Z WARN {2}Refused controller=widget why="too big" size=3\n$/);
});

test.each(['json', 'text'] as const)('secrets in fields, bindings and errors stay out of %s logs', (format) => {
  const { log, lines } = capture(format);
  const request = { body: 'hunter2' };
  const err = Object.assign(new Error('refused', { cause: Object.assign(new Error('reset'), { request }) }), {
    request,
  });

  log.child({ accessToken: 'hunter2' }).error({ err, secret: 'its-name' }, 'Failed');
  log.info({ list: [{ kind: 'Secret', data: { key: 'hunter2' } }], headers: { Authorization: 'hunter2' } });
  log.info({ vm: { osProfile: { adminPassword: 'hunter2', customData: 'hunter2' } }, client_secret: 'hunter2' });
  log.error(err);

  expect(lines).toHaveLength(4);
  expect(lines.join()).not.toContain('hunter2');
  expect(lines[0]).toMatch(/refused.*reset.*its-name/);
});

test.each(['json', 'text'] as const)('control characters cannot forge a line or steer a terminal in %s', (format) => {
  const { log, lines } = capture(format);
  const hostile = 'a\nb\u001b[2J\u009b\u202e';
  log.info({ name: hostile, [hostile]: 1 }, hostile);
  expect(lines[0]).toMatch(/^[ -~]+\n$/);
});

test('a change of level reaches loggers that were derived before it', () => {
  const { log, lines } = capture('json');
  const child = log.child({ controller: 'widget' });
  child.debug('hidden');
  log.level = 'debug';
  child.debug('shown');
  expect(lines.map((line) => JSON.parse(line).msg)).toEqual(['shown']);
});
