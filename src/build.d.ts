/** JSON: the text of each file in `playbooks/`, by its path there. */
declare const BUILT_IN_PLAYBOOKS: string;
declare const VERSION: string;

declare module "*?raw" {
  const text: string;
  export default text;
}
