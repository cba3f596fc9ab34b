/** JSON: the text of each file in `playbooks/`, by its path there. */
declare const BUILT_IN_PLAYBOOKS: string;
/** JSON, by the file name of each playbook that has symptoms: the `length` of its text before the fix, and `plays` with no tasks. */
declare const BUILT_IN_CHECKS: string;
declare const VERSION: string;

declare module "*?raw" {
  const text: string;
  export default text;
}
