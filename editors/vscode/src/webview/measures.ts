// The figures that the chart shows for each pass, written as the hints write them.

import type { Pass } from '../protocol';

export interface Change {
  text: string;
  verdict: 'better' | 'worse' | 'unknown';
}

export interface Measure {
  name: string;
  unit: string;
  of(pass: Pass): number | null;
  text(pass: Pass): string;
  /** Undefined if there is no change to speak of. */
  change(pass: Pass, before: Pass): Change | undefined;
}

const BOUND_MARKS = { exact: '', 'at-least': '≥', 'at-most': '≤' };

const LARGE = new Intl.NumberFormat('en', { notation: 'compact', compactDisplay: 'long', maximumSignificantDigits: 3 });

const TIME: Measure = {
  name: 'Time',
  unit: 'cycles per call',
  of: ({ time }) => time?.cycles ?? null,
  text: ({ time }) => `${time?.partial ? '≥' : time?.estimated ? '~' : ''}${figure(time?.cycles ?? null)}`,
  change({ timeDelta: delta }) {
    if (delta?.bound === 'unknown') return { text: '±unknown', verdict: 'unknown' };
    if (!delta || Math.abs(delta.cycles) < 0.005) return undefined;
    const text = `${BOUND_MARKS[delta.bound] || (delta.estimated ? '~' : '')}${signed(delta.cycles)}`;
    return { text, verdict: delta.cycles > 0 ? 'worse' : 'better' };
  },
};

const COUNTS = [
  count('Pressure', 'peak registers in the fullest set', (pass) => pass.peakPressure),
  count('Spills', 'instructions', (pass) => pass.spills),
  count('Reloads', 'instructions', (pass) => pass.reloads),
  {
    ...count('Occupancy', 'waves on each SIMD', (pass) => pass.occupancy, 'better'),
    text: (pass: Pass): string => `${pass.occupancyAtMost ? 'at most ' : ''}${figure(pass.occupancy)}`,
  },
];

/** Without the counts that no pass has. */
export function measuresOf(passes: Pass[]): Measure[] {
  return [TIME, ...COUNTS.filter((measure) => passes.some((pass) => measure.of(pass)))];
}

function count(name: string, unit: string, of: Measure['of'], rise: Change['verdict'] = 'worse'): Measure {
  return {
    name,
    unit,
    of,
    text: (pass) => figure(of(pass)),
    change(pass, before) {
      const [now, then] = [of(pass), of(before)];
      if (now === null || then === null || now === then) return undefined;
      return { text: signed(now - then), verdict: now > then === (rise === 'worse') ? 'worse' : 'better' };
    },
  };
}

/** About three significant digits. */
export function figure(value: number | null): string {
  if (value === null) return 'unknown';
  if (value >= 1e6) return LARGE.format(value);
  if (value >= 1e4) return String(Number(value.toPrecision(3)));
  return String(Number(value.toFixed(Number(value < 100) + Number(value < 10))));
}

export function signed(value: number): string {
  return `${value > 0 ? '+' : '−'}${figure(Math.abs(value))}`;
}
