import { expect } from 'chai';
import fc from 'fast-check';
import { closureOf } from '../../../src/core/policy/windows.js';
import { numberFrom, SEED } from '../../support/explorer/seed.js';
import { policy } from '../../support/policy.js';

const DAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];
const QUARTER_MS = 15 * 60_000;
const OFFICE = { days: DAYS.slice(0, 4), from: '09:00', to: '16:00', timeZone: 'Europe/Berlin' };

function opens(specs, now) {
  const policies = [specs].flat().map((spec, index) => policy(spec, `p${index}`));
  const closure = closureOf(policies, Date.parse(now));
  if (!closure) return 'open';
  return closure.opens ? new Date(closure.until).toISOString().replace(':00.000', '') : 'never';
}

const within = (window) => ({ windows: [{ timeZone: 'Europe/Berlin', ...window }] });

describe('windows and freezes', () => {
  const cases = {
    'is open from its first moment': [within(OFFICE), '2027-01-04T08:00Z', 'open'],
    'is closed from its end': [within(OFFICE), '2027-01-04T15:00Z', '2027-01-05T08:00Z'],
    'opens on Monday after a Friday night': [within(OFFICE), '2027-01-08T21:00Z', '2027-01-11T08:00Z'],
    'opens an hour earlier in UTC after the clocks go forward': [
      within(OFFICE),
      '2027-03-26T12:00Z',
      '2027-03-29T07:00Z',
    ],
    'opens an hour later in UTC after they go back': [within(OFFICE), '2027-10-29T12:00Z', '2027-11-01T08:00Z'],
    'opens at the change if its start is skipped': [
      within({ from: '02:30', to: '04:00' }),
      '2027-03-28T00:10Z',
      '2027-03-28T01:00Z',
    ],
    'stays closed if all of it is skipped': [
      within({ from: '02:10', to: '02:50' }),
      '2027-03-28T00:10Z',
      '2027-03-29T00:10Z',
    ],
    'opens again in the hour that is repeated': [
      within({ from: '01:00', to: '02:30' }),
      '2027-10-31T00:45Z',
      '2027-10-31T01:00Z',
    ],
    'runs past midnight into a day that it does not list': [
      within({ days: ['Sun'], from: '22:00', to: '6:00' }),
      '2027-01-04T04:00Z',
      'open',
    ],
    'takes 24:00 for the end of the day': [
      within({ days: ['Mon'], from: '00:00', to: '24:00' }),
      '2027-01-04T22:59Z',
      'open',
    ],
    'goes by the day in its own zone': [
      within({ ...OFFICE, timeZone: 'Pacific/Kiritimati' }),
      '2027-01-03T19:00Z',
      'open',
    ],
    'is in UTC by default': [{ windows: [{ from: '09:00', to: '10:00' }] }, '2027-07-01T08:30Z', '2027-07-01T09:00Z'],
    'needs only one window of a policy': [
      { windows: [OFFICE, { from: '20:00', to: '21:00' }] },
      '2027-01-08T20:30Z',
      'open',
    ],
    'needs a window of each policy': [
      [within(OFFICE), within({ days: ['Wed'], from: '15:00', to: '18:00' })],
      '2027-01-04T10:00Z',
      '2027-01-06T14:00Z',
    ],
    'says so if they never overlap': [
      [within(OFFICE), within({ from: '17:00', to: '18:00' })],
      '2027-01-04T10:00Z',
      'never',
    ],
    'waits out freezes that overlap, and then for a window': [
      [
        { freezes: [{ from: '2027-01-01T00:00:00Z', to: '2027-02-01T00:00:00Z' }] },
        { ...within(OFFICE), freezes: [{ from: '2027-01-20T00:00:00+01:00', to: '2027-03-06T00:00:00+01:00' }] },
      ],
      '2027-01-04T10:00Z',
      '2027-03-08T08:00Z',
    ],
    'passes over a window that a freeze covers': [
      { ...within(OFFICE), freezes: [{ from: '2027-01-11T00:00:00Z', to: '2027-01-12T10:00:00Z' }] },
      '2027-01-09T10:00Z',
      '2027-01-12T10:00Z',
    ],
  };
  for (const [title, [specs, now, expected]] of Object.entries(cases))
    it(title, () => expect(opens(specs, now)).to.equal(expected));

  it('opens when a clock on the wall first reads a time within it, around any change of the clocks', () => {
    const changes = {
      'Europe/Berlin': ['2027-03-28T01:00Z', '2027-10-31T01:00Z'],
      'America/Santiago': ['2024-04-07T03:00Z', '2024-09-08T04:00Z'],
      'Australia/Lord_Howe': ['2027-04-03T15:00Z', '2027-10-02T15:30Z'],
      'Pacific/Apia': ['2011-12-30T10:00Z'],
      'Asia/Kathmandu': ['2027-01-01T00:00Z'],
    };
    const zones = Object.entries(changes).flatMap(([timeZone, times]) => {
      const options = { timeZone, weekday: 'short', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' };
      return times.map((time) => ({
        timeZone,
        at: Date.parse(time),
        clock: new Intl.DateTimeFormat('en-US', options),
      }));
    });
    const time = fc
      .oneof(fc.integer({ min: 0, max: 16 }), fc.integer({ min: 0, max: 95 }))
      .map((quarters) => new Date(quarters * QUARTER_MS).toISOString().slice(11, 16));
    const windows = fc.record({ days: fc.subarray(DAYS, { minLength: 1 }), from: time, to: time });
    const check = ({ timeZone, at, clock }, { days, from, to }, quarters) => {
      fc.pre(from !== to);
      const isOpen = (moment) => {
        const [day, reads] = clock.format(moment).split(/,?\s/);
        const dayBefore = DAYS.at(DAYS.indexOf(day) - 1);
        if (from < to) return days.includes(day) && from <= reads && reads < to;
        return (days.includes(day) && from <= reads) || (days.includes(dayBefore) && reads < to);
      };
      const now = at + quarters * QUARTER_MS;
      let expected = now;
      while (!isOpen(expected)) expected += QUARTER_MS;
      expect(closureOf([policy({ windows: [{ days, from, to, timeZone }] })], now)?.until ?? now).to.equal(expected);
    };
    const property = fc.property(fc.constantFrom(...zones), windows, fc.integer({ min: -30, max: 8 }), check);
    fc.assert(property, { numRuns: 500, seed: numberFrom(`${SEED} windows`) });
  });
});
