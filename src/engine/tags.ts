import type { RunOptions } from "./site.ts";

/** Whether `--tags` and `--skip-tags` leave a task in, by Ansible's rules. */
export function isSelected(own: readonly string[], { tags, skipTags }: RunOptions): boolean {
  const has = (tag: string) => own.includes(tag);
  const names = (tag: string) => has(tag) || tag === (own.length > 0 ? "tagged" : "untagged");
  const wanted = (tags.length > 0 ? tags : ["all"]).some(
    (tag) => has(tag) || (!has("never") && (tag === "all" || names(tag))),
  );
  const skipped = skipTags.some((tag) => names(tag) || (tag === "all" && !has("always")));
  return (wanted || has("always")) && !skipped;
}
