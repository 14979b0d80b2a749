// What the views share: making elements, and talking to the extension. A string child is always a text node.

import type { FromView, ToView } from '../messages';

type Attributes = Record<string, string | number>;
type Child = Node | string;

const extension = acquireVsCodeApi();
// Only a view with a state is brought back when the window is reloaded.
extension.setState({});

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function fill<E extends Element>(element: E, attributes: Attributes, children: Child[] = []): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** Makes a click on `element`, or Enter, go to a line of the file. */
export function link<E extends Element & GlobalEventHandlers>(element: E, line: number): E {
  element.onclick = () => post({ type: 'reveal', line });
  element.onkeydown = (event) => {
    if (event.key === 'Enter') post({ type: 'reveal', line });
  };
  return fill(element, { role: 'link', tabindex: 0 });
}

export function button(label: string, title: string, onclick: () => void): HTMLElement {
  return Object.assign(html('button', { title }, label), { onclick });
}

export interface Drawing<Content> {
  draw(content: Content): void;
  /** Called after each `draw`, and whenever the cursor moves. */
  follow(line: number): void;
}

/** Shows `root`, or a notice in its place. */
export function run<Content>(root: HTMLElement, drawing: Drawing<Content>): void {
  const notice = html('p', { class: 'notice', role: 'status' }, 'Working…');
  document.body.append(root, notice);
  let line = 0;
  window.addEventListener('message', ({ data: message }: MessageEvent<ToView<Content>>) => {
    if (message.type !== 'cursor') notice.hidden = message.type === 'content';
    if (message.type === 'notice') notice.textContent = message.text;
    else if (message.type === 'content') drawing.draw(message.content);
    else line = message.line;
    root.inert = !notice.hidden;
    if (notice.hidden) drawing.follow(line);
  });
  post({ type: 'ready' });
}

export function post(message: FromView): void {
  extension.postMessage(message);
}
