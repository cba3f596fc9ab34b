/** A template that renders to exactly this text: each brace that would open a tag is printed by an expression. */
export const escapeTags = (text: string) => text.replace(/\{(?=[{%#])/g, "{{ '{' }}");
