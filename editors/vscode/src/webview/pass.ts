// What one pass did to a function: its input on the left, and its output on the right.

import type { PassContent } from '../messages';
import { passName } from '../passes';
import type { CodeDiff, Row } from '../protocol';
import { signed } from './measures';
import { button, type Drawing, html, link, post, run } from './page';

/** How many unchanged rows stay in sight next to a change. */
const CONTEXT = 2;

type Side = 'old' | 'new';

interface Entry {
  row: Row;
  /** The side whose lines are the document's. */
  own: Side;
  /** On a block's label, the change in its cycles for each call. */
  effect?: number;
}

class PassView implements Drawing<PassContent> {
  private readonly heading = html('h1');
  private readonly caption = html('p');
  private readonly body = html('div', { class: 'rows' });
  readonly root = html(
    'main',
    { class: 'pass' },
    html(
      'header',
      {},
      this.heading,
      button('Previous', 'The previous pass that changed this function', () => post({ type: 'step', isLater: false })),
      button('Next', 'The next pass that changed this function', () => post({ type: 'step', isLater: true })),
      this.caption,
    ),
    this.body,
  );

  draw({ function: name, diff, isOutput }: PassContent): void {
    for (const step of this.root.querySelectorAll<HTMLElement>('header button')) step.hidden = isOutput;
    this.heading.textContent = this.heading.title = diff ? passName(diff) : 'First printing';
    this.caption.textContent = this.caption.title = `${diff?.caption ?? 'nothing to compare it with'} · ${name}`;
    this.body.replaceChildren(...(diff ? [...renamed(diff), table(diff, isOutput ? 'old' : 'new')] : []));
    this.body.scrollTop = 0;
  }

  follow(line: number): void {
    this.body.querySelector('.current')?.classList.remove('current');
    const current = this.body.querySelector(`[data-line="${line}"]`);
    current?.classList.add('current');
    current?.scrollIntoView({ block: 'nearest' });
  }
}

function renamed({ renamed }: CodeDiff): HTMLElement[] {
  const text = renamed.map((name) => `${name.old}\u00a0→\u00a0${name.new.join('/')}`).join(', ');
  return text ? [html('details', { class: 'renamed' }, html('summary', {}, text))] : [];
}

function table({ blocks }: CodeDiff, own: Side): HTMLElement {
  const isChange = (row: Row): boolean => row.status !== 'unchanged' && !row.minor;
  const element = html('table');
  let hidden: Entry[] = [];
  const show = (entry?: Entry): void => {
    element.append(...(hidden.length > 1 ? [fold(hidden)] : hidden.map(draw)), ...(entry ? [draw(entry)] : []));
    hidden = [];
  };
  for (const { label, effect, rows } of blocks) {
    if (isChange(label) || rows.some(isChange)) show({ row: label, own, effect });
    else hidden.push({ row: label, own, effect });
    rows.forEach((row, index) => {
      if (rows.slice(Math.max(index - CONTEXT, 0), index + CONTEXT + 1).some(isChange)) show({ row, own });
      else hidden.push({ row, own });
    });
  }
  show();
  return element;
}

function fold(entries: Entry[]): HTMLElement {
  const minor = entries.filter(({ row }) => row.minor).length;
  const label = `${entries.length} lines${minor > 0 ? `, ${minor} with minor changes` : ' unchanged'}`;
  const unfold = button(label, 'Show these lines', () => element.replaceWith(...entries.map(draw)));
  const element = html('tr', { class: 'fold' }, html('td', { colspan: 2 }, unfold));
  return element;
}

function draw({ row, own, effect }: Entry): HTMLElement {
  const kind = `${row.status}${row.minor ? ' minor' : ''}${effect === undefined ? '' : ' label'}`;
  const [left, right] = [cell(row, 'old'), cell(row, 'new')];
  if (effect !== undefined && Math.abs(effect) >= 0.005) {
    const verdict = effect > 0 ? 'worse' : 'better';
    right.append(html('span', { class: `delta ${verdict}` }, `${signed(effect)} cycles/call`));
  }
  const element = html('tr', { class: kind }, left, right);
  const line = row[own]?.line;
  if (line === undefined) return element;
  if (row.status !== (own === 'new' ? 'vacated' : 'moved')) element.dataset.line = String(line);
  return link(element, line);
}

function cell(row: Row, side: Side): HTMLElement {
  const note = (text: string): HTMLElement => html('td', { class: 'note' }, text);
  const whither = row.old?.block === row.new?.block ? undefined : row[side]?.block;
  if (side === 'new' && row.status === 'vacated')
    return note(`moved ${whither ? `to ${whither}` : 'within the block'}`);
  if (side === 'old' && row.status === 'moved')
    return note(`moved ${whither ? `from ${whither}` : 'within the block'}`);
  if (side === 'old' && row.status === 'expanded') return note('expanded');
  const text = row[side]?.text;
  return text === undefined ? note(row.status) : html('td', { class: side }, ...marked(row, side, text));
}

/** `text` with its changed parts marked. Changes that lie on other lines follow it. */
function marked({ changes }: Row, side: Side, text: string): (Node | string)[] {
  const characters = Array.from(text);
  const spans = changes.flatMap((change) => change[side] ?? []);
  const parts: (Node | string)[] = [];
  let end = 0;
  for (const span of spans.sort((a, b) => (a.start ?? Infinity) - (b.start ?? Infinity))) {
    if (span.start !== null && span.start < end) continue;
    const start = span.start ?? characters.length;
    parts.push(characters.slice(end, start).join(''), span.start === null ? ' ' : '', html('mark', {}, span.text));
    end = start + Array.from(span.text).length;
  }
  return [...parts, characters.slice(end).join('')];
}

const view = new PassView();
run(view.root, view);
