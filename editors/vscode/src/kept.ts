// A set of strings that outlives a reload of the window.

import type * as vscode from 'vscode';

/** The oldest go beyond this many. */
const MOST = 1000;

export class KeptSet {
  private readonly items: Set<string>;

  /** `key` ends with the version of its items' format. */
  constructor(
    private readonly state: vscode.Memento,
    private readonly key: string,
  ) {
    this.items = new Set(state.get<string[]>(key));
  }

  get all(): string[] {
    return [...this.items];
  }

  has(item: string): boolean {
    return this.items.has(item);
  }

  set(item: string, isMember: boolean): void {
    if (isMember) this.items.add(item);
    else this.items.delete(item);
    void this.state.update(this.key, this.all.slice(-MOST));
  }
}
