// Draws one block, loop or edge of the control-flow graph.

import type { Box, Layout, Point } from '../messages';
import type { Block, Edge, Loop } from '../protocol';
import { svg } from './page';

const NAME_LENGTH = 19;
/** How far along its edge a probability may stand, the best first. */
const LABEL_DISTANCES = [20, 11, 32, 44, 56, 70, 90];
const LABEL = { width: 28, height: 11 };
/** Of a character in a loop's caption, generously. */
const CHARACTER_WIDTH = 6.6;
/** Rounded so that the two sides of a branch add up to 100%. */
const PERCENT = new Intl.NumberFormat('en', { style: 'percent', roundingMode: 'halfEven' });

export function drawBlock(block: Block, { x, y, width, height }: Box): SVGGElement {
  const { name, findings } = block;
  const more =
    findings && findings.count > findings.messages.length
      ? [`and ${findings.count - findings.messages.length} more`]
      : [];
  const classes = ['block', block.isIrreducibleEntry ? 'irreducible' : '', block.isReachable ? '' : 'unreachable'];
  const group = svg(
    'g',
    { class: classes.join(' '), transform: `translate(${x} ${y})`, 'aria-label': name },
    svg('title', {}, [name, block.description, ...(findings?.messages ?? []), ...more].join('\n')),
    svg('rect', { class: 'halo', x: -4, y: -4, width: width + 8, height: height + 8, rx: 7 }),
    heated(svg('rect', { class: 'face', width, height, rx: 4 }), block),
    svg(
      'text',
      { class: 'name', x: width / 2, y: 17 },
      name.length > NAME_LENGTH ? `${name.slice(0, NAME_LENGTH - 1)}…` : name,
    ),
    svg('text', { class: 'caption', x: width / 2, y: 32 }, block.caption),
  );
  if (findings) {
    const count = svg('text', { y: 3.5 }, findings.count > 99 ? '99+' : String(findings.count));
    group.append(
      svg(
        'g',
        { class: `badge ${findings.severity}`, transform: `translate(${width - 2} 2)` },
        svg('circle', { r: 9 }),
        count,
      ),
    );
  }
  return group;
}

export function heated(shape: SVGElement, block: Block): SVGElement {
  shape.style.setProperty('--heat', String(block.heat));
  return shape;
}

export function drawLoop(loop: Loop, box: Box): { frame: SVGElement; label: SVGElement } {
  const kind = loop.isReducible ? 'loop' : 'loop irreducible';
  return {
    frame: svg('rect', { class: kind, ...box, rx: 8 }),
    label: svg('text', { class: `label ${kind}`, x: box.x + 8, y: box.y + 14 }, loop.caption),
  };
}

/** The room that a loop's caption takes. */
export function captionBox({ caption }: Loop, { x, y }: Box): Box {
  return { x: x + 6, y: y + 3, width: CHARACTER_WIDTH * caption.length + 4, height: 14 };
}

/** `taken` is where a probability must not stand, and gets this one's place too. Without it there is none. */
export function drawEdge(edge: Edge, route: Layout['edges'][number], taken: Box[] | undefined): SVGGElement {
  const [start, ...rest] = route?.points ?? [];
  const end = rest.at(-1);
  if (!route || !start || !end) return svg('g');
  const [dx, dy] = [route.tip[0] - end[0], route.tip[1] - end[1]];
  const head = [route.tip, [end[0] - dy / 2, end[1] + dx / 2], [end[0] + dy / 2, end[1] - dx / 2]];
  const group = svg(
    'g',
    { class: `edge ${edge.kind}` },
    svg('path', { d: `M${start.join()}C${rest.join(' ')}` }),
    svg('polygon', { points: head.join(' ') }),
  );
  if (!taken) return group;
  const path = group.querySelector('path');
  const places = LABEL_DISTANCES.map((distance): Point => {
    const { x, y } = path?.getPointAtLength(distance) ?? { x: start[0], y: start[1] };
    return [x, y];
  });
  if (edge.from === edge.to) places.unshift([start[0] + 18, route.tip[1] + 10]);
  const boxes = places.map(([x, y]) => ({ x: x - LABEL.width / 2, y: y - LABEL.height / 2, ...LABEL }));
  const box = boxes.find((box) => !taken.some((other) => overlap(box, other)));
  if (box) {
    taken.push(box);
    group.append(svg('text', { x: box.x + LABEL.width / 2, y: box.y + LABEL.height - 2 }, percent(edge.probability)));
  }
  group.append(svg('title', {}, percent(edge.probability)));
  return group;
}

function overlap(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

function percent(probability: number): string {
  if (probability > 0 && probability < 0.005) return '<1%';
  return probability < 1 && probability >= 0.995 ? '>99%' : PERCENT.format(probability);
}
