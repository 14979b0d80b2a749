// The control-flow view.

import type { GraphContent } from '../messages';
import { Camera } from './camera';
import { button, type Drawing, html, link, run, svg } from './page';
import { captionBox, drawBlock, drawEdge, drawLoop, heated } from './shapes';

/** The probabilities of a wider branch would lie on top of each other. */
const LABELLED_SUCCESSORS = 3;

class GraphView implements Drawing<GraphContent> {
  private readonly camera = new Camera();
  private readonly heading = html('h1');
  private readonly caption = html('p');
  private readonly legend = html('footer');
  readonly root = html(
    'main',
    { class: 'graph' },
    html(
      'header',
      {},
      this.heading,
      button('Hottest', 'Show the block that takes the most time', () => this.showHottest()),
      button('Fit', 'Show the whole graph', () => this.camera.fit()),
      button('−', 'Zoom out (Ctrl+wheel)', () => this.camera.zoomBy(1 / 1.4)),
      button('+', 'Zoom in (Ctrl+wheel)', () => this.camera.zoomBy(1.4)),
      this.caption,
    ),
    html('div', { class: 'stage' }, this.camera.canvas, this.camera.overview),
    this.legend,
  );
  private content: GraphContent | undefined;
  private blocks: Element[] = [];
  private edges: Element[] = [];
  private current: number | undefined;
  private isNewSubject = false;

  draw(content: GraphContent): void {
    const { graph, layout } = content;
    this.isNewSubject = content.subject !== this.content?.subject;
    [this.content, this.current] = [content, undefined];
    this.heading.textContent = this.heading.title = graph.function;
    this.caption.textContent = this.caption.title = [graph.pass, graph.caption, content.model]
      .filter(Boolean)
      .join(' · ');

    const successors = graph.blocks.map(() => 0);
    for (const { from } of graph.edges) successors[from] = (successors[from] ?? 0) + 1;
    const isLabelled = (count = 0): boolean => count > 1 && count <= LABELLED_SUCCESSORS;
    const loops = zip(graph.loops, layout.loops, drawLoop);
    const taken = [...zip(graph.loops, layout.loops, captionBox), ...layout.blocks];
    this.edges = zip(graph.edges, layout.edges, (edge, route) =>
      drawEdge(edge, route, isLabelled(successors[edge.from]) ? taken : undefined),
    );
    this.blocks = zip(graph.blocks, layout.blocks, (block, box) => {
      const element = link(drawBlock(block, box), block.line);
      // Tab can lead to a block that is out of sight.
      element.onkeyup = () => this.camera.reveal(box);
      return element;
    });
    const [frames, labels] = [loops.map((loop) => loop.frame), loops.map((loop) => loop.label)];
    this.camera.scene.replaceChildren(...frames, ...this.edges, ...labels, ...this.blocks);
    this.camera.outline.replaceChildren(
      ...layout.loops.map((box) => svg('rect', { class: 'area', ...box })),
      ...zip(graph.blocks, layout.blocks, (block, box) => heated(svg('rect', { class: 'spot', ...box }), block)),
    );
    this.legend.replaceChildren(
      ...key('heat', 'time', true),
      ...key('share', 'loop, with its share of that', graph.loops.length > 0),
      ...key('back', 'back edge', graph.loops.length > 0),
      ...key(
        'irreducible',
        'irreducible entry',
        graph.loops.some((loop) => !loop.isReducible),
      ),
      ...key(
        'findings',
        'diagnostics',
        graph.blocks.some((block) => block.findings),
      ),
    );
    this.camera.setBounds(layout.bounds);
  }

  follow(line: number): void {
    if (!this.content) return;
    const { graph, layout } = this.content;
    const current = graph.blocks.findLastIndex((block) => block.line <= line);
    if (current === this.current) return;
    this.current = current;
    this.blocks.forEach((block, index) => block.classList.toggle('current', index === current));
    zip(graph.edges, this.edges, ({ from, to }, edge) =>
      edge.classList.toggle('current', from === current || to === current),
    );
    const box = layout.blocks[Math.max(current, 0)];
    if (box && this.isNewSubject) this.camera.start(box);
    else if (box) this.camera.reveal(box);
    this.isNewSubject = false;
  }

  private showHottest(): void {
    const box = this.content?.layout.blocks[this.content.graph.blocks.findIndex((block) => block.heat === 1)];
    if (box) this.camera.read(box);
  }
}

function key(kind: string, label: string, isShown: boolean): HTMLElement[] {
  return isShown ? [html('span', { class: `key ${kind}` }, label)] : [];
}

function zip<A, B, R>(first: A[], second: B[], join: (a: A, b: B) => R): R[] {
  return first.map((item, index) => join(item, second[index] as B));
}

const view = new GraphView();
run(view.root, view);
