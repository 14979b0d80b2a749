// Keeps text from a file, or from a workspace's settings, from turning into links and icons.

/** A notification would make `[label](command:…)` a link. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** The status bar and quick picks would make `$(name)` an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '$\u200b(');
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
