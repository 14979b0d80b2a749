// What passes between the extension and its views.

import type { CodeDiff, Graph, Pass } from './protocol';

export type Point = [x: number, y: number];

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Where everything goes. Each list is in the order of the graph's. */
export interface Layout {
  bounds: Box;
  blocks: Box[];
  loops: Box[];
  /** A cubic spline from the source, and the tip of its arrow. An edge that could not be routed is null. */
  edges: ({ points: Point[]; tip: Point } | null)[];
}

export interface GraphContent {
  /** Equal for two versions of one function, so that the view can stay where it is. */
  subject: string;
  /** The CPU that the times are for. */
  model: string;
  graph: Graph;
  layout: Layout;
}

export interface HistoryContent {
  function: string;
  /** The CPU that the times are for. */
  model: string;
  passes: Pass[];
}

export interface PassContent {
  function: string;
  /** Null for the first printing. */
  diff: CodeDiff | null;
  isOutput: boolean;
}

export type ToView<Content> =
  { type: 'content'; content: Content } | { type: 'notice'; text: string } | { type: 'cursor'; line: number };

export type FromView = { type: 'ready' } | { type: 'reveal'; line: number } | { type: 'step'; isLater: boolean };
