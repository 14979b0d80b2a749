// The chart of a function's time and registers, pass by pass, above a table of the passes that changed it.

import type { HistoryContent } from '../messages';
import { folded, passName, runName } from '../passes';
import type { Pass } from '../protocol';
import { figure, type Measure, measuresOf } from './measures';
import { type Drawing, html, link, run, svg } from './page';

const PLOT = { left: 52, right: 12, top: 24, height: 62, bottom: 8 };

class HistoryView implements Drawing<HistoryContent> {
  private readonly heading = html('h1');
  private readonly caption = html('p');
  private readonly charts = html('div', { class: 'charts' });
  private readonly table = html('table');
  readonly root = html(
    'main',
    { class: 'history' },
    html('header', {}, this.heading, this.caption),
    this.charts,
    html('div', { class: 'rows' }, this.table),
  );
  private passes: Pass[] = [];
  /** The first line of each. A row of several passes has the last one's as its own. */
  private starts: number[] = [];
  private measures: Measure[] = [];
  private model = '';
  private line = 0;

  constructor() {
    window.addEventListener('resize', () => {
      this.drawCharts();
      this.follow(this.line);
    });
  }

  draw({ function: name, model, passes: all }: HistoryContent): void {
    const steps = folded(all);
    const passes = steps.map((step) => step.pass);
    this.passes = passes;
    this.starts = steps.map(({ pass, parts }) => (parts[0] ?? pass).line);
    this.model = model;
    this.measures = measuresOf(passes);
    this.heading.textContent = this.heading.title = name;
    this.drawCharts();
    const titles = ['Passes that changed it', ...this.measures.map((measure) => measure.name)];
    this.table.replaceChildren(
      html('tr', {}, ...titles.map((title) => html('th', {}, title))),
      ...passes.flatMap((pass, index) => (pass.idle ? [] : row(this.measures, pass, passes[index - 1]))),
    );
  }

  follow(line: number): void {
    this.line = line;
    const index = Math.max(
      this.starts.findLastIndex((start) => start <= line),
      0,
    );
    const current = this.passes[index];
    this.caption.textContent = `${this.model} · ${index + 1} of ${this.passes.length}: ${current ? runName(current) : ''}`;
    for (const element of this.root.querySelectorAll('[data-line]')) {
      element.classList.toggle('current', element.getAttribute('data-line') === String(current?.line));
    }
  }

  private drawCharts(): void {
    const titles = this.passes.map((pass, index) => describe(this.measures, pass, this.passes[index - 1]));
    const width = this.charts.clientWidth;
    this.charts.replaceChildren(...this.measures.map((measure) => chart(measure, this.passes, titles, width)));
  }
}

function chart(measure: Measure, passes: Pass[], titles: string[], width: number): SVGElement {
  const greatest = passes.reduce((most, pass) => Math.max(most, measure.of(pass) ?? 0), 0) || 1;
  const step = Math.max(width - PLOT.left - PLOT.right, 1) / passes.length;
  const y = (value: number): number => PLOT.top + PLOT.height * (1 - value / greatest);
  const axis = [0, greatest].flatMap((value) => [
    svg('line', { class: 'grid', x1: PLOT.left, x2: width - PLOT.right, y1: y(value), y2: y(value) }),
    svg('text', { class: 'tick', x: PLOT.left - 6, y: y(value) + 4 }, figure(value)),
  ]);
  let path = '';
  const points = passes.map((pass, index) => {
    const [value, before, x] = [measure.of(pass), passes[index - 1], PLOT.left + step * (index + 0.5)];
    const point = svg(
      'g',
      { class: pass.behaviour === 'differs' ? 'point differs' : 'point', 'data-line': pass.line },
      svg('title', {}, titles[index] ?? ''),
      svg('rect', { x: x - step / 2, y: PLOT.top - 5, width: step, height: PLOT.height + 10 }),
    );
    // An unknown figure leaves a gap.
    if (value !== null) {
      path += before && measure.of(before) !== null ? `H${x}V${y(value)}` : `M${x} ${y(value)}`;
      point.append(svg('circle', { cx: x, cy: y(value), r: !before || differs(measure, pass, before) ? 3.5 : 1.5 }));
    }
    return link(point, pass.line);
  });
  return svg(
    'svg',
    { class: `chart ${measure.name.toLowerCase()}`, width, height: PLOT.top + PLOT.height + PLOT.bottom },
    svg(
      'text',
      { x: PLOT.left, y: 14 },
      svg('tspan', { class: 'name' }, measure.name),
      svg('tspan', { class: 'unit', dx: 8 }, measure.unit),
    ),
    ...axis,
    svg('path', { d: path }),
    ...points,
  );
}

function row(measures: Measure[], pass: Pass, before: Pass | undefined): HTMLElement {
  const cells = measures.map((measure) => {
    const change = before && measure.change(pass, before);
    const delta = html('span', { class: `delta ${change?.verdict ?? ''}` }, change?.text ?? '');
    return html('td', {}, measure.text(pass), delta);
  });
  const attributes = { 'data-line': pass.line, title: describe(measures, pass, before) };
  const mark = pass.behaviour === 'differs' ? [html('span', { class: 'delta worse' }, 'behaviour differs')] : [];
  const name = html('td', {}, runName(pass) + (pass.shared ? ' *' : ''), ...mark);
  return link(html('tr', attributes, name, ...cells), pass.line);
}

function describe(measures: Measure[], pass: Pass, before: Pass | undefined): string {
  const figures = measures.map((measure) => {
    const change = before && measure.change(pass, before);
    return `${measure.name} ${measure.text(pass)} ${change?.text ?? ''}`.trim();
  });
  const unknown = pass.unknownCosts > 0 ? `, ${pass.unknownCosts} of unknown cost` : '';
  const set = pass.pressureSet ? [`Fullest pressure set: ${pass.pressureSet}`] : [];
  const size = `Instructions: ${pass.instructions}${unknown}`;
  return [passName(pass), pass.caption, ...figures, ...set, size].filter(Boolean).join('\n');
}

function differs(measure: Measure, pass: Pass, before: Pass): boolean {
  return measure.change(pass, before) !== undefined || (measure.of(pass) === null) !== (measure.of(before) === null);
}

const view = new HistoryView();
run(view.root, view);
