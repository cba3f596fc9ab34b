import { stripVTControlCharacters } from "node:util";
import type { Playbook } from "./model.ts";

interface Match {
  playbook: string;
  /** Its symptom that is most like the text. */
  symptom: string;
  /** From 0 to 1: how much of the shorter of the two is found in the other. */
  score: number;
}

const LOWEST_SCORE = 0.4;
/** In letters. Anything shorter turns up in any long log. */
const SHORTEST_PHRASE = 8;
const SHORTEST_LONE_WORD = 12;

/** Without digits, the addresses, ports and times of one site are those of any other. */
function wordsOf(text: string): string[] {
  const plain = stripVTControlCharacters(text).normalize("NFKC");
  return plain.replace(/\\n|\b(?=[a-f]*\d)[\da-f]+\b/g, " ").match(/\p{L}+/gu) ?? [];
}

/** With nothing between the words, it does not matter where a terminal or a mail program broke the lines. */
const lettersOf = (words: string[]) => words.join("").toLowerCase();

/** How many letters of the symptom stand in phrases that the text has too. */
function sharedLetters(words: string[], text: string): number {
  let shared = 0;
  for (let start = 0; start < words.length; ) {
    let end = start;
    while (end < words.length && text.includes(lettersOf(words.slice(start, end + 1)))) end++;
    const phrase = words.slice(start, end);
    const { length } = lettersOf(phrase);
    const telling =
      length >= (phrase.length > 1 ? SHORTEST_PHRASE : SHORTEST_LONE_WORD) ||
      phrase.length === words.length ||
      // All that was typed is one code, such as EOF.
      (length === text.length && length > 2 && /^\p{Lu}+$/u.test(phrase.join("")));
    if (telling) shared += length;
    start = telling ? end : start + 1;
  }
  return shared;
}

/** The playbooks with a symptom that is like the text, the likeliest first. */
export function rankBySymptoms(playbooks: Pick<Playbook, "name" | "symptoms">[], pasted: string): Match[] {
  const text = lettersOf(wordsOf(pasted));
  const matches = playbooks.flatMap(({ name, symptoms }) => {
    const alike = symptoms
      .map((symptom) => {
        const words = wordsOf(symptom);
        const shared = sharedLetters(words, text);
        const shorter = Math.min(lettersOf(words).length, text.length);
        return { symptom, shared, score: shared && Math.min(shared / shorter, 1) };
      })
      .filter(({ score }) => score >= LOWEST_SCORE)
      // A long message that is nearly all there says more than two common words that are.
      .map((match) => ({ ...match, weight: match.shared * match.score ** 3 }))
      .sort((a, b) => b.weight - a.weight);
    const [best, ...others] = alike;
    if (!best) return [];
    const weight = others.reduce((sum, other) => sum + other.weight / 4, best.weight);
    return { weight, match: { playbook: name, symptom: best.symptom, score: Number(best.score.toFixed(2)) } };
  });
  return matches.sort((a, b) => b.weight - a.weight).map(({ match }) => match);
}
