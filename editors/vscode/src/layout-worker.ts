// Lays a graph out with Graphviz. It is given numbers alone, so no name from the file needs quoting.

import { parentPort } from 'node:worker_threads';
import { instance } from '@viz-js/viz';
import type { Box, Layout, Point } from './messages';
import type { Edge } from './protocol';

export interface Shape {
  /** Each block's innermost loop, and its width. */
  blocks: { loop: number | null; width: number }[];
  /** Each loop's parent. */
  loops: (number | null)[];
  edges: Pick<Edge, 'from' | 'to' | 'kind'>[];
}

/** Graphviz's `json0` format. Its y axis points up. */
interface Output {
  bb: string;
  objects: { name: string; pos?: string; bb?: string }[];
  edges?: { id: string; pos?: string }[];
}

const POINTS_PER_INCH = 72;
const BLOCK_HEIGHT = 40;
/** From this many edges on, Graphviz makes fewer rounds of improvement. */
const MANY_EDGES = 300;

const graphviz = instance();
parentPort?.on('message', (shape: Shape) => {
  void graphviz.then((viz) => {
    parentPort?.postMessage(read(shape, JSON.parse(viz.renderString(dot(shape), { format: 'json0' })) as Output));
  });
});

function dot({ blocks, loops, edges }: Shape): string {
  const inside = (parent: number | null): string[] => [
    ...blocks.flatMap(({ loop, width }, block) =>
      loop === parent ? `b${block} [width=${width / POINTS_PER_INCH}]` : [],
    ),
    ...loops.flatMap((outer, loop) =>
      outer === parent ? [`subgraph cluster${loop} { label=" " margin=12`, ...inside(loop), '}'] : [],
    ),
  ];
  return [
    'digraph {',
    `graph [nodesep=0.3 ranksep=0.6 fontsize=11 ${edges.length < MANY_EDGES ? '' : 'nslimit=1 nslimit1=1 mclimit=0.3'}]`,
    `node [shape=box label="" fixedsize=true height=${BLOCK_HEIGHT / POINTS_PER_INCH}]`,
    'edge [arrowsize=0.7]',
    ...inside(null),
    // With its back edges turned round, a loop has its header on top.
    ...edges.map((edge, id) =>
      isTurned(edge) ? `b${edge.to} -> b${edge.from} [id=${id} dir=back]` : `b${edge.from} -> b${edge.to} [id=${id}]`,
    ),
    '}',
  ].join('\n');
}

function isTurned(edge: Shape['edges'][number]): boolean {
  return edge.kind === 'back' && edge.from !== edge.to;
}

function read(shape: Shape, output: Output): Layout {
  const objects = new Map(output.objects.map((object) => [object.name, object]));
  const splines = new Map(output.edges?.map((edge) => [Number(edge.id), edge.pos]));
  return {
    bounds: box(output.bb),
    blocks: shape.blocks.map(({ width }, block) => {
      const [x, y] = point(objects.get(`b${block}`)?.pos);
      return { x: x - width / 2, y: y - BLOCK_HEIGHT / 2, width, height: BLOCK_HEIGHT };
    }),
    loops: shape.loops.map((_, loop) => box(objects.get(`cluster${loop}`)?.bb)),
    edges: shape.edges.map((edge, id) => {
      // The arrow's tip comes first, as `e,x,y` or `s,x,y`.
      const [tip, ...rest] = splines.get(id)?.split(' ') ?? [];
      const points = rest.map(point);
      return tip ? { tip: point(tip.slice(2)), points: isTurned(edge) ? points.reverse() : points } : null;
    }),
  };
}

function point(text = ''): Point {
  const [x = 0, y = 0] = text.split(',').map(Number);
  return [x, -y];
}

function box(text = ''): Box {
  const [left = 0, bottom = 0, right = 0, top = 0] = text.split(',').map(Number);
  return { x: left, y: -top, width: right - left, height: top - bottom };
}
