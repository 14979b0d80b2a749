// Runs the layout on a thread that can be stopped, and keeps the last one: most edits leave the shape as it was.

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Shape } from './layout-worker';
import type { Layout } from './messages';
import type { Graph } from './protocol';

const TIME_LIMIT_S = 60;

export class Layouts {
  private worker: Worker | undefined;
  private running: AbortController | undefined;
  private last: { key: string; layout: Promise<Layout> } | undefined;

  constructor(private readonly script: string) {}

  /** Abandons the layout of any other shape. */
  of(graph: Graph): Promise<Layout> {
    const shape: Shape = {
      blocks: graph.blocks.map(({ loop, caption }) => ({ loop, width: blockWidth(caption) })),
      loops: graph.loops.map((loop) => loop.parent),
      edges: graph.edges.map(({ from, to, kind }) => ({ from, to, kind })),
    };
    const key = JSON.stringify(shape);
    if (this.last?.key !== key) this.last = { key, layout: this.run(shape) };
    return this.last.layout;
  }

  dispose(): void {
    this.running?.abort();
    void this.worker?.terminate();
    this.worker = this.running = undefined;
  }

  private async run(shape: Shape): Promise<Layout> {
    if (this.running) this.dispose();
    const running = (this.running = new AbortController());
    const timer = setTimeout(() => running.abort(), TIME_LIMIT_S * 1000);
    this.worker ??= new Worker(this.script);
    this.worker.postMessage(shape);
    try {
      const [layout] = (await once(this.worker, 'message', { signal: running.signal })) as [Layout];
      this.running = undefined;
      return layout;
    } catch (cause) {
      const failure = running.signal.aborted ? `took more than ${TIME_LIMIT_S} s` : 'failed';
      if (this.running === running) this.dispose();
      throw new Error(`The layout ${failure}. "mir-lsp graph" writes this graph as DOT or SVG.`, { cause });
    } finally {
      clearTimeout(timer);
    }
  }
}

/** It grows in steps of five letters, so that a changed figure seldom needs a new layout. */
function blockWidth(caption: string): number {
  return Math.max(148, Math.ceil((caption.length - 3) / 5) * 30 + 28);
}
