// Pans and zooms a drawing, and shows an overview of it while part is out of sight.

import { pointer, select } from 'd3-selection';
import { type D3ZoomEvent, type ZoomTransform, zoom, zoomIdentity } from 'd3-zoom';
import type { Box } from '../messages';
import { fill, svg } from './page';

const MARGIN = 16;
const LARGEST_FIT = 1.2;
/** Below this scale, captions cannot be read. */
const LEGIBLE = 0.6;
const READING = 0.85;

export class Camera {
  readonly scene = svg('g');
  readonly canvas = svg('svg', { class: 'canvas' }, this.scene);
  readonly outline = svg('g');
  private readonly frame = svg('rect', { class: 'frame' });
  readonly overview = svg('svg', { class: 'overview', preserveAspectRatio: 'none' }, this.outline, this.frame);
  private bounds: Box = { x: 0, y: 0, width: 1, height: 1 };
  private transform = zoomIdentity;
  private readonly selection = select(this.canvas);
  private readonly zoom = zoom<SVGSVGElement, unknown>()
    .scaleExtent([0.005, 3])
    .clickDistance(4)
    .wheelDelta((event: WheelEvent) => -Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY) / 50, 0.3))
    .filter((event: MouseEvent) => (event.type === 'wheel' ? event.ctrlKey || event.metaKey : !event.button))
    .on('zoom', ({ transform }: D3ZoomEvent<SVGSVGElement, unknown>) => this.moved(transform));

  constructor() {
    this.selection.call(this.zoom);
    this.canvas.addEventListener('wheel', ({ ctrlKey, metaKey, deltaX, deltaY }) => {
      const { k } = this.transform;
      if (!ctrlKey && !metaKey) this.zoom.translateBy(this.selection, -deltaX / k, -deltaY / k);
    });
    new ResizeObserver(() => this.zoom.translateBy(this.selection, 0, 0)).observe(this.canvas);
    this.overview.onpointerdown = this.overview.onpointermove = (event) => {
      if (event.buttons === 1) this.zoom.translateTo(this.selection, ...pointer(event, this.overview));
    };
  }

  setBounds({ x, y, width, height }: Box): void {
    this.bounds = { x: x - MARGIN, y: y - MARGIN, width: width + 2 * MARGIN, height: height + 2 * MARGIN };
    this.zoom.translateExtent([
      [x - MARGIN, y - MARGIN],
      [x + width + MARGIN, y + height + MARGIN],
    ]);
    fill(this.overview, { viewBox: [this.bounds.x, this.bounds.y, this.bounds.width, this.bounds.height].join(' ') });
    this.zoom.translateBy(this.selection, 0, 0);
  }

  zoomBy(factor: number): void {
    this.zoom.scaleBy(this.selection, factor);
  }

  fit(): void {
    this.centre(this.bounds, this.fittingScale());
  }

  /** All of the drawing if it can be read so, and otherwise the part round `box`. */
  start(box: Box): void {
    if (this.fittingScale() >= LEGIBLE) this.fit();
    else this.read(box);
  }

  /** Centres `box`, large enough to read. */
  read(box: Box): void {
    this.centre(box, this.transform.k >= LEGIBLE ? this.transform.k : READING);
  }

  /** Moves only if `box` is out of sight. */
  reveal(box: Box): void {
    if (!holds(this.visible(), box)) this.centre(box, this.transform.k);
  }

  private centre({ x, y, width, height }: Box, scale: number): void {
    this.zoom.scaleTo(this.selection, scale);
    this.zoom.translateTo(this.selection, x + width / 2, y + height / 2);
  }

  private fittingScale(): number {
    const { clientWidth, clientHeight } = this.canvas;
    return Math.min(clientWidth / this.bounds.width, clientHeight / this.bounds.height, LARGEST_FIT);
  }

  private visible(): Box {
    const [[x, y], { k }] = [this.transform.invert([0, 0]), this.transform];
    return { x, y, width: this.canvas.clientWidth / k, height: this.canvas.clientHeight / k };
  }

  private moved(transform: ZoomTransform): void {
    this.transform = transform;
    const visible = this.visible();
    fill(this.scene, { transform: transform.toString() });
    fill(this.frame, { ...visible });
    this.canvas.classList.toggle('distant', transform.k < LEGIBLE / 2);
    this.overview.classList.toggle('needless', holds(visible, this.bounds, MARGIN));
  }
}

function holds(outer: Box, inner: Box, slack = 0): boolean {
  return (
    inner.x + slack >= outer.x &&
    inner.y + slack >= outer.y &&
    inner.x + inner.width - slack <= outer.x + outer.width &&
    inner.y + inner.height - slack <= outer.y + outer.height
  );
}
