// Draws one block, loop or edge of the control-flow graph.

import type { Box, Layout, Point } from '../messages';
import type { Block, Edge, Loop } from '../protocol';
import { svg } from './page';

const NAME_LENGTH = 19;
/** How far along its edge a probability stands. */
const LABEL_DISTANCE = 20;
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

export function drawEdge(edge: Edge, route: Layout['edges'][number], showsProbability: boolean): SVGGElement {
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
  if (showsProbability) {
    const [x, y] = edge.from === edge.to ? [start[0] + 18, route.tip[1] + 10] : along(start, rest[1] ?? end);
    group.append(svg('text', { x, y: y + 3.5 }, percent(edge.probability)));
  }
  return group;
}

function along([x, y]: Point, [toX, toY]: Point): Point {
  const share = LABEL_DISTANCE / (Math.hypot(toX - x, toY - y) || 1);
  return [x + (toX - x) * share, y + (toY - y) * share];
}

function percent(probability: number): string {
  if (probability > 0 && probability < 0.005) return '<1%';
  return probability < 1 && probability >= 0.995 ? '>99%' : PERCENT.format(probability);
}
