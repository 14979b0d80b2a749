// What the views ask the server for.

import type { Layouts } from './layouts';
import type { GraphContent, HistoryContent, PassContent } from './messages';
import type { View } from './panel';
import type { Timeline } from './protocol';
import type { Server } from './server';
import { targetLabel } from './target';

export function graphView(server: Server, layouts: Layouts): View<GraphContent> {
  return {
    name: 'graph',
    title: 'Control Flow',
    async load({ document, position }, status, token) {
      const graph = await server.ask('mir/graph', document, position, token);
      if (graph?.refusal) return graph.refusal;
      if (!graph?.blocks.length || token.isCancellationRequested) return `${status.function} has no blocks.`;
      return {
        subject: `${document.uri.toString()} ${graph.function}`,
        model: targetLabel(status),
        graph,
        layout: await layouts.of(graph),
      };
    },
  };
}

export function timelineView(server: Server): View<Timeline> {
  return {
    name: 'timeline',
    title: 'Timeline',
    followsRegion: true,
    async load({ document, position }, _status, token) {
      const timeline = await server.ask('mir/timeline', document, position, token);
      if (!timeline) return 'A timeline needs instructions, and a CPU that LLVM has a model of.';
      return timeline.rows.length > 0 ? timeline : `Nothing in the ${timeline.region} takes time.`;
    },
  };
}

export function historyView(server: Server): View<HistoryContent> {
  return {
    name: 'history',
    title: 'Cost by Pass',
    async load({ document, position }, status, token) {
      const passes = status.isDump ? await server.ask('mir/history', document, position, token) : null;
      return passes?.length
        ? { function: status.function, model: targetLabel(status), passes }
        : 'This chart needs the output of llc -print-after-all.';
    },
  };
}

export function passView(server: Server): View<PassContent> {
  return {
    name: 'pass',
    title: 'Pass',
    async load({ document, position }, status, token) {
      const view = await server.ask('mir/pass', document, position, token);
      return view
        ? { function: view.diff?.function ?? status.function, diff: view.diff, isOutput: view.output }
        : 'This view shows a pass of a dump. In a test, it shows the pass of a RUN line from when you click "Show what … does" until the function is edited.';
    },
  };
}
