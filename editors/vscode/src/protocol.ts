// The answers to the server's own requests, as docs/reference/protocol.md describes them. Lines count from 0.

export interface Status {
  function: string;
  line: number;
  /** In a dump, as `runName` spells it. */
  pass: string | null;
  /** The first line of the loop or the block at the position. */
  region: number | null;
  arch: string;
  triple: string;
  tripleSource: string;
  cpu: string;
  cpuSource: string;
  features: string;
  costCpu: string | null;
  costsAreEstimates: boolean;
  llvmVersion: string;
  cpus: string[];
  time: string | null;
  baseline: string;
  isDump: boolean;
  isDumped: boolean;
  canBeRemade: boolean;
  otherVersion: string | null;
}

export interface Graph {
  function: string;
  pass: string | null;
  caption: string;
  /** Why the lists are empty, if the function is too large. */
  refusal: string | null;
  blocks: Block[];
  edges: Edge[];
  loops: Loop[];
}

export interface Block {
  name: string;
  line: number;
  caption: string;
  description: string;
  heat: number;
  loop: number | null;
  isReachable: boolean;
  isIrreducibleEntry: boolean;
  findings: { count: number; severity: string; messages: string[] } | null;
}

export interface Edge {
  from: number;
  to: number;
  probability: number;
  kind: 'forward' | 'back' | 'irreducibleEntry';
}

/** Loops come in preorder, so a parent is before its children. */
export interface Loop {
  header: number;
  parent: number | null;
  isReducible: boolean;
  caption: string;
}

export interface Time {
  cycles: number;
  partial: boolean;
  estimated: boolean;
}

export interface TimeDelta {
  cycles: number;
  bound: 'exact' | 'at-least' | 'at-most' | 'unknown';
  estimated: boolean;
}

export interface Pass {
  line: number;
  pass: string;
  /** Which run of the pass, from 0, if it has several. */
  run: number | null;
  time: Time | null;
  timeDelta: TimeDelta | null;
  spills: number;
  reloads: number;
  occupancy: number | null;
  occupancyAtMost: boolean;
  instructions: number;
  unknownCosts: number;
  peakPressure: number | null;
  pressureSet: string | null;
  behaviour: 'same' | 'unknown' | 'differs' | null;
  caption: string;
  lost: string | null;
  idle: boolean;
  shared: boolean;
  /** On the last of some passes that mostly undo each other, their net effect. */
  fold: (Pass & { printings: number }) | null;
}

export interface PassView {
  /** Null for the first printing. */
  diff: CodeDiff | null;
  previous: number | null;
  next: number | null;
  /** It is what llc made of a test's function, so only the old lines are the document's. */
  output: boolean;
}

export interface CodeDiff {
  function: string;
  pass: string | null;
  run: number | null;
  shared: boolean;
  line: number;
  caption: string;
  renamed: { old: string; new: string[] }[];
  blocks: { label: Row; effect: number; rows: Row[] }[];
}

export interface Row {
  status: 'unchanged' | 'rewritten' | 'moved' | 'vacated' | 'erased' | 'added' | 'expanded';
  minor: boolean;
  old: CodeLine | null;
  new: CodeLine | null;
  changes: { kind: string; old: Span | null; new: Span | null }[];
}

export interface CodeLine {
  line: number;
  block: string;
  text: string;
}

export interface Span {
  text: string;
  /** In code points from the start of the row's text, or null if it lies on another line. */
  start: number | null;
}

export interface DumpedFunction {
  name: string;
  demangled: string | null;
  printings: number;
  line: number | null;
  /** The first and last pass of each page, in a dump that is read from disk. */
  pages: [string, string][] | null;
}

export interface Mark {
  line: number;
  kind: 'head' | 'chain' | 'unit' | 'stall';
  label: string;
}

export interface Timeline {
  function: string;
  region: string;
  cpu: string;
  caption: string;
  rows: TimelineRow[];
  leftOut: number;
}

export interface TimelineRow {
  line: number;
  text: string;
  iteration: number;
  dispatch: number;
  start: number;
  finish: number;
  isOnChain: boolean;
  waitsFor: string | null;
}

export interface SourceLines {
  uri: string;
  line: number;
  own: number[];
  /** The lines of the calls that were inlined there. */
  inlined: number[];
}

export interface IrPass {
  line: number;
  pass: string;
  caption: string;
}

export interface MadeDump {
  uri: string;
  function: string;
  line: number;
  message: string | null;
}

export type Move = 'nextChange' | 'previousChange' | 'firstDifference';

export interface Answers {
  'mir/status': Status;
  'mir/graph': Graph;
  'mir/bottleneck': Mark[];
  'mir/timeline': Timeline;
  'mir/history': Pass[];
  'mir/irHistory': IrPass[];
  'mir/sources': SourceLines[];
  'mir/pass': PassView;
  'mir/functions': DumpedFunction[];
}

/** About a dump that is read from disk. */
export interface DumpAnswers {
  'mir/openDump': DumpedFunction[];
  'mir/dumpPage': string;
  'mir/closeDump': null;
}
