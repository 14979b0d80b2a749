// What the two views ask the server for.

import type { Layouts } from './layouts';
import type { GraphContent, HistoryContent } from './messages';
import type { View } from './panel';
import type { Server } from './server';

export function graphView(server: Server, layouts: Layouts): View<GraphContent> {
  return {
    name: 'graph',
    title: 'Control Flow',
    async load({ document, position }, status, token) {
      const graph = await server.ask('mir/graph', document, position, token);
      if (graph?.refusal) return graph.refusal;
      if (!graph?.blocks.length || token.isCancellationRequested) return `${status.function} has no blocks.`;
      return { subject: `${document.uri.toString()} ${graph.function}`, graph, layout: await layouts.of(graph) };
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
        ? { function: status.function, passes }
        : 'This chart needs the output of llc -print-after-all.';
    },
  };
}
