// When each instruction of a loop waits and runs, cycle by cycle.

import type { Timeline, TimelineRow } from '../protocol';
import { type Drawing, html, link, run, svg } from './page';

const MOST_TICKS = 10;
/** A short timeline is not stretched over the whole width. */
const LEAST_CYCLES = 12;

class TimelineView implements Drawing<Timeline> {
  private readonly heading = html('h1');
  private readonly caption = html('p');
  private readonly body = html('div', { class: 'rows' });
  readonly root = html('main', { class: 'timeline' }, html('header', {}, this.heading, this.caption), this.body);

  draw({ function: name, region, cpu, caption, rows, leftOut }: Timeline): void {
    this.heading.textContent = this.heading.title = `${name}, ${region}`;
    this.caption.textContent = this.caption.title = `${caption} · ${cpu}`;
    const cycles = Math.max(LEAST_CYCLES, ...rows.map((row) => end(row)));
    const head = html('tr', {}, html('th', {}, 'line'), html('th'), html('th', {}, ruler(cycles)));
    const drawn = rows.map((row, index) => draw(row, cycles, row.iteration !== rows[index - 1]?.iteration));
    const rest = leftOut > 0 ? [html('p', {}, `and ${leftOut} more instructions`)] : [];
    this.body.replaceChildren(html('table', {}, head, ...drawn), ...rest);
  }

  follow(line: number): void {
    for (const row of this.body.querySelectorAll<HTMLElement>('tr[data-line]'))
      row.classList.toggle('current', row.dataset.line === String(line));
    this.body.querySelector('.current')?.scrollIntoView({ block: 'nearest' });
  }
}

function end({ start, finish }: TimelineRow): number {
  return Math.max(finish, start + 1);
}

function share(cycle: number, cycles: number): string {
  return `${(100 * cycle) / cycles}%`;
}

function ruler(cycles: number): SVGElement {
  const decade = 10 ** Math.floor(Math.log10(Math.max(cycles / MOST_TICKS, 1)));
  const step = [1, 2, 5].map((factor) => factor * decade).find((it) => cycles / it <= MOST_TICKS) ?? 10 * decade;
  const ticks = Array.from({ length: Math.ceil(cycles / step) }, (_, index) => index * step);
  return svg('svg', {}, ...ticks.map((cycle) => svg('text', { x: share(cycle, cycles), y: 10 }, String(cycle))));
}

function draw(row: TimelineRow, cycles: number, isFirst: boolean): HTMLElement {
  const bar = (kind: string, from: number, to: number): SVGElement =>
    svg('rect', { class: kind, x: share(from, cycles), width: share(to - from, cycles) });
  const wait = row.waitsFor ? `waits from cycle ${row.dispatch} for ${row.waitsFor}, ` : '';
  const element = html(
    'tr',
    {
      class: `${row.isOnChain ? 'chain' : ''} ${isFirst ? 'first' : ''}`,
      title: `${row.text}: ${wait}runs from cycle ${row.start} to ${end(row)}`,
      'data-line': row.line,
    },
    html('td', {}, String(row.line + 1)),
    html('td', {}, row.text),
    html('td', {}, svg('svg', {}, bar('waits', row.dispatch, row.start), bar('runs', row.start, end(row)))),
  );
  return link(element, row.line);
}

const view = new TimelineView();
run(view.root, view);
